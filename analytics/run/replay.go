package run

import (
	"context"
	"fmt"
	"slices"

	"almanac/analytics/controls"
	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// Replayed compares what runs froze with what their inputs give now.
type Replayed struct {
	Runs int `json:"runs"`
	derive.Comparison
	// SkippedControls were made by an older version of a control, which this release cannot run.
	SkippedControls int `json:"skipped_controls"`
}

// Replay derives each run again from its own batches, cutoff and recorded
// definitions, and writes nothing. A span reads earlier runs' frozen rows, which
// earlier spans have confirmed. With a day, only that day's runs are compared.
func Replay(ctx context.Context, db *schema.DB, day string, display progress.Display) (r Replayed, err error) {
	runs, err := db.Runs(ctx)
	if err != nil {
		return r, err
	}
	isCompared := func(run manifest.Run) bool { return day == "" || run.Day() == day }
	pass := &Pass{Runs: runs, Progress: display, Doing: "replaying runs", startsSpan: slices.IndexFunc(runs, isCompared) + 1}
	for len(pass.Runs) > 0 && !isCompared(pass.Runs[len(pass.Runs)-1]) {
		pass.Runs = pass.Runs[:len(pass.Runs)-1]
	}
	if day != "" && len(pass.Runs) == 0 {
		return r, schema.NoRunOn(day)
	}
	err = pass.Each(ctx, db, func(e *derive.Engine, span []manifest.Run) error {
		if !isCompared(span[0]) { // the runs before are derived only for their totals
			return makeRollups(ctx, e, sql.AllRollups().Totals.Names()...)
		}
		r.Runs += len(span)
		return r.compareSpan(ctx, e, span, span[len(span)-1].ID == runs[len(runs)-1].ID)
	})
	return r, err
}

const inSpan = " WHERE run_id BETWEEN first_run() AND last_run()"

func (r *Replayed) compareSpan(ctx context.Context, e *derive.Engine, span []manifest.Run, isLast bool) error {
	if err := makeRollups(ctx, e, everything()...); err != nil {
		return err
	}
	err := r.Compare(ctx, e, "runs", "SELECT run_id, predictors, commitment FROM almanac.store.runs"+inSpan,
		"SELECT run_id, predictors, commitments.commitment FROM runs JOIN commitments USING (run_id)")
	if err != nil {
		return err
	}
	before := len(r.Differences)
	for _, table := range frozen {
		if table == "controls" {
			err = r.compareControls(ctx, e, span)
		} else {
			err = r.Compare(ctx, e, table, "FROM almanac.store."+table+inSpan, "FROM "+table)
		}
		if err != nil {
			return err
		}
	}
	if len(r.Differences) > before {
		if err := r.compareProbabilities(ctx, e); err != nil {
			return err
		}
	}
	return r.compareRollups(ctx, e, isLast)
}

// compareRollups takes the totals only with the last run, since no earlier ones are stored.
func (r *Replayed) compareRollups(ctx context.Context, e *derive.Engine, isLast bool) error {
	for _, table := range storedRollups() {
		stored := "FROM almanac.rollup." + table
		if _, isByRun := sql.AllRollups().ByRun.Find(table); isByRun {
			stored += inSpan
		} else if !isLast {
			continue
		}
		if table == "control_tallies" && r.SkippedControls > 0 {
			continue
		}
		if err := r.Compare(ctx, e, "rollup."+table, stored, "FROM "+table); err != nil {
			return err
		}
	}
	return nil
}

// compareProbabilities follows a difference down to the capsules, whose probabilities are stored only once.
func (r *Replayed) compareProbabilities(ctx context.Context, e *derive.Engine) error {
	const query = "SELECT capsule_key, list_append(probabilities, probability) AS probabilities, reaction.run_id FROM (FROM %sreactions" + inSpan + ") AS reaction JOIN %[1]spredictions USING (prediction_key)"
	stored, replayed := fmt.Sprintf(query, "almanac.store."), fmt.Sprintf(query, "")
	if err := r.Compare(ctx, e, "probabilities", stored, replayed); err != nil {
		return err
	}
	return r.Measure(ctx, e, stored, replayed)
}

func (r *Replayed) compareControls(ctx context.Context, e *derive.Engine, span []manifest.Run) error {
	stored, replayed, current := "FROM almanac.store.controls"+inSpan, "FROM controls", controls.Versions()
	if slices.ContainsFunc(span, func(run manifest.Run) bool { return !slices.Equal(run.Controls, current) }) {
		skipped, err := schema.One[int](ctx, e.DB, sql.Query("replay/outdated_controls"), current)
		if err != nil {
			return err
		}
		r.SkippedControls += skipped
		const comparable = "FROM (%s) ANTI JOIN outdated USING (capsule_key)"
		stored, replayed = fmt.Sprintf(comparable, stored), fmt.Sprintf(comparable, replayed)
	}
	return r.Compare(ctx, e, "controls", stored, replayed)
}
