// Package run makes runs, and replays them.
//
// The method is the SQL in package sql. This package decides which runs are due
// (plan.go), hands each span of them to the rules (span.go), and freezes the result
// (freeze.go) or compares it with what was frozen (replay.go).
package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"almanac/analytics/controls"
	"almanac/internal/progress"
	"almanac/schema"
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
		err = db.Logged(ctx, "run", detail, err)
	}
	return report, err
}
