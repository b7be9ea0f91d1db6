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
	pass := &Pass{Runs: runs, Progress: display, Doing: "replaying runs", isReplay: true, startsSpan: slices.IndexFunc(runs, isCompared) + 1}
	for len(pass.Runs) > 0 && !isCompared(pass.Runs[len(pass.Runs)-1]) {
		pass.Runs = pass.Runs[:len(pass.Runs)-1]
	}
	if day != "" && len(pass.Runs) == 0 {
		return r, schema.NoRunOn(day)
	}
	err = pass.Each(ctx, db, func(e *derive.Engine, span []manifest.Run) error {
		tables := append(everything(), "arrivals") // which say whose controls are outdated
		if !isCompared(span[0]) {
			tables = carriedOn(len(pass.Runs) == len(runs))
		}
		if err := makeRollups(ctx, e, tables...); err != nil {
			return err
		}
		if err := e.Exec(ctx, storing(inScratch, sql.AllRollups().Revised.Named(tables...).Names())); err != nil || !isCompared(span[0]) {
			return err
		}
		r.Runs += len(span)
		last := span[len(span)-1].ID
		if err := r.compareSpan(ctx, e, span); err != nil {
			return err
		}
		return r.compareRollups(ctx, e, last == pass.Runs[len(pass.Runs)-1].ID, last == runs[len(runs)-1].ID)
	})
	return r, err
}

// dayBoards is the one revised rollup whose rows for a day never change once that day is over.
const dayBoards = "scoreboards"

// carriedOn is what the runs before the compared ones are derived for.
func carriedOn(reachesLastRun bool) []string {
	tables := sql.AllRollups().Totals.Names()
	if reachesLastRun {
		tables = append(tables, sql.AllRollups().Revised.Names()...)
	}
	return slices.DeleteFunc(tables, func(table string) bool { return table == dayBoards })
}

const inSpan = " WHERE run_id BETWEEN first_run() AND last_run()"

func (r *Replayed) compareSpan(ctx context.Context, e *derive.Engine, span []manifest.Run) error {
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
		return r.compareProbabilities(ctx, e)
	}
	return nil
}

// compareRollups takes the days' scoreboards at the end of the pass, and what else is not by run with the warehouse's last run, since no earlier state is stored.
func (r *Replayed) compareRollups(ctx context.Context, e *derive.Engine, endsPass, isLast bool) error {
	for _, table := range storedRollups() {
		stored, replayed := "FROM "+inWarehouse+table, "FROM "+table
		if slices.Contains(sql.AllRollups().Revised.Names(), table) {
			replayed = "FROM " + inScratch + table
		}
		switch {
		case table == "control_tallies" && r.SkippedControls > 0:
			continue
		case slices.Contains(sql.AllRollups().ByRun.Names(), table):
			stored += inSpan
		case table == dayBoards && endsPass:
			compared := fmt.Sprintf(" WHERE run_id BETWEEN last_run() + 1 - %d AND last_run()", r.Runs)
			stored, replayed = stored+compared, replayed+compared
		case !isLast:
			continue
		}
		if err := r.Compare(ctx, e, "rollup."+table, stored, replayed); err != nil {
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
