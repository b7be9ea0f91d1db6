// Package run makes runs, and replays them.
//
// The method is the SQL in package sql. This package decides which runs are due
// (plan.go), hands each span of them to the steps (derive.go), adds the controls
// that SQL cannot compute (controls.go), and freezes the result (run.go).
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"almanac/analytics/controls"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// Options say which runs to make.
type Options struct {
	// Cutoff, if set, makes the runs due up to then without waiting, and one at that time.
	Cutoff   time.Time
	Progress progress.Display
	// Verifier is the check that the integrity control tests. Nil means ingest's own.
	Verifier func() controls.Verifier
}

// Report says what was frozen.
type Report struct {
	Runs      []Summary `json:"runs"`
	Reactions int       `json:"reactions"`
	Scored    int       `json:"scored"`
	// Waiting are the cutoffs that wait for batches.
	Waiting []DueCutoff `json:"waiting"`
}

// After adds what an earlier attempt had frozen before it stopped.
func (r Report) After(earlier Report) Report {
	r.Runs = slices.Insert(r.Runs, 0, earlier.Runs...)
	r.Reactions, r.Scored = r.Reactions+earlier.Reactions, r.Scored+earlier.Scored
	return r
}

// Summary is one new run.
type Summary struct {
	ID         int       `json:"run_id"`
	Cutoff     time.Time `json:"cutoff"`
	Commitment string    `json:"commitment"`
}

// Due makes every run that is due.
func Due(ctx context.Context, db *schema.DB, o Options) (Report, error) {
	planned, waiting, err := plan(ctx, db, o.Cutoff)
	var report Report
	if err == nil {
		report, err = Freeze(ctx, db, planned, o)
	}
	report.Waiting = waiting
	if err != nil || len(planned) > 0 {
		detail := fmt.Sprintf("%d runs, %d reactions, %d scored", len(report.Runs), report.Reactions, report.Scored)
		err = cmp.Or(err, db.Log(ctx, "run", detail, err))
	}
	return report, err
}

// Freeze derives and stores runs that follow the warehouse's last. A run that
// states its commitment, as one from a backup does, must give that commitment.
func Freeze(ctx context.Context, db *schema.DB, runs []manifest.Run, o Options) (report Report, err error) {
	report.Runs = []Summary{}
	if len(runs) == 0 {
		return report, nil
	}
	d, err := newDeriver(ctx, db, o.Verifier, true)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	bar := o.Progress.Count("making runs", int64(len(runs)))
	defer bar.Done()
	for _, span := range Spans(runs) {
		if err := d.derive(ctx, span, true); err != nil {
			return report, err
		}
		if err := d.db.Transact(ctx, func() error { return d.freeze(ctx, span, &report) }); err != nil {
			return report, err
		}
		if err := d.advance(ctx); err != nil {
			return report, err
		}
		bar.Add(int64(len(span)))
	}
	return report, nil
}

// One span of runs is derived by one pass through the steps. These bounds keep
// its memory small, and the pairs of a prediction and a candidate few.
const (
	spanCapsules = 250_000
	spanRuns     = 64
)

// Spans cuts runs into those that one pass takes.
func Spans(runs []manifest.Run) (spans [][]manifest.Run) {
	start, capsules := 0, 0
	for i, run := range runs {
		if i > start && (capsules+run.Capsules() > spanCapsules || i-start == spanRuns || run.DefinitionSet != runs[start].DefinitionSet) {
			spans, start, capsules = append(spans, runs[start:i]), i, 0
		}
		capsules += run.Capsules()
	}
	if start < len(runs) {
		spans = append(spans, runs[start:])
	}
	return spans
}

// freeze stores what was derived for the span.
func (d *deriver) freeze(ctx context.Context, span []manifest.Run, report *Report) error {
	statements := "INSERT INTO store.run_batches FROM span_batches; INSERT INTO store.controls BY NAME FROM span_controls;"
	for _, step := range d.outputs(d.frozen) {
		statements += fmt.Sprintf("INSERT INTO store.%s BY NAME FROM %s;", step.Family(), step.Identifier())
	}
	for _, step := range d.outputs(d.carried) {
		statements += fmt.Sprintf("DELETE FROM carry.%[1]s; INSERT INTO carry.%[1]s BY NAME FROM %s;", step.Family(), step.Identifier())
	}
	var indexes []schema.Row
	for _, run := range span {
		for _, index := range run.Indexes {
			indexes = append(indexes, schema.Row{run.ID, index})
		}
	}
	if err := cmp.Or(d.db.Exec(ctx, statements), d.db.Append("store.run_indexes", indexes)); err != nil {
		return err
	}
	return d.record(ctx, span, report)
}

// record stores the runs themselves, once their commitments are known.
func (d *deriver) record(ctx context.Context, span []manifest.Run, report *Report) error {
	made, err := schema.Rows[Summary](ctx, d.db, "SELECT run_id, cutoff, commitment FROM span JOIN "+d.table("commitments")+" USING (run_id) ORDER BY run_id")
	if err != nil {
		return err
	}
	rows := make([]schema.Row, len(span))
	for i, run := range span {
		if run.Commitment != "" && run.Commitment != made[i].Commitment {
			return fmt.Errorf("run %d does not give its recorded commitment: found %s, wanted %s", run.ID, made[i].Commitment, run.Commitment)
		}
		rows[i] = schema.Row{run.ID, run.Cutoff, run.RecordedAt, run.DefinitionSet, d.set.Of(sql.Predictor).Names(), controls.Versions(), schema.Null(run.StandInID), made[i].Commitment}
	}
	if err := d.db.Append("store.runs", rows); err != nil {
		return err
	}
	counts, err := schema.One[Report](ctx, d.db, fmt.Sprintf(
		"SELECT (SELECT count(*) FROM %s) AS reactions, (SELECT count(outcome) FROM %s) AS scored", d.table("reactions"), d.table("outcomes")))
	report.Runs = append(report.Runs, made...)
	report.Reactions += counts.Reactions
	report.Scored += counts.Scored
	return err
}
