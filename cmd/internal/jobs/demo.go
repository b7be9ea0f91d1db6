package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"almanac/exports"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/wire"
	"almanac/schema"
)

// DemoOptions size the demo.
type DemoOptions struct {
	Dir          string
	Days, PerDay int
	Seed         uint64
}

// DemoReport is the daily job's report with the scoreboard.
type DemoReport struct {
	IsSynthetic bool   `json:"is_synthetic"`
	Warehouse   string `json:"warehouse"`
	DailyReport
	Scoreboard []schema.Scores `json:"scoreboard"`
	// Example is a capsule that is worth explaining.
	Example string `json:"example_capsule_id"`
}

// demoEnd is fixed, so that the demo gives the same figures on any day.
var demoEnd = time.Date(2026, 10, 17, 0, 0, 0, 0, time.UTC)

// Demo runs the daily job on a synthetic archive, all inside one folder.
func (e Env) Demo(ctx context.Context, o DemoOptions) (r DemoReport, err error) {
	archive := filepath.Join(o.Dir, "archive")
	e.Warehouse.Path = filepath.Join(o.Dir, "almanac.duckdb")
	r = DemoReport{IsSynthetic: true, Warehouse: e.Warehouse.Path}
	if err := claimDemoFolder(archive, o, e.hasWarehouse()); err != nil {
		return r, err
	}
	e.notice(fmt.Sprintf("Generating %d days of synthetic capsules in %s", o.Days, archive))
	generated := synth.Archive{Seed: o.Seed, Start: demoEnd.AddDate(0, 0, -o.Days), Days: o.Days, PerDay: o.PerDay}
	if err := generated.Write(ctx, archive); err != nil {
		return r, err
	}
	r.DailyReport, err = e.Daily(ctx, DailyOptions{
		Ingest: ingest.Options{Sources: []string{archive}, Keys: wire.Keys{synth.NewPublisher("").Key}, ShowSubjects: true},
		Export: exports.Options{Dir: filepath.Join(o.Dir, "export")},
	})
	if err != nil {
		return r, err
	}
	return schema.With(ctx, schema.Read, e.Warehouse, func(db *schema.DB) (DemoReport, error) {
		if r.Scoreboard, err = schema.Rows[schema.Scores](ctx, db, "SELECT * EXCLUDE (forecast_set) FROM scoreboard WHERE forecast_set = 'capsules' ORDER BY brier, predictor"); err != nil {
			return r, err
		}
		r.Example, err = schema.One[string](ctx, db, "SELECT capsule_id FROM history ORDER BY outcome NULLS LAST, cutoff DESC, capsule_id LIMIT 1")
		return r, err
	})
}

// claimDemoFolder keeps generated files from landing among a user's own, or among those of another demo.
func claimDemoFolder(archive string, o DemoOptions, hasWarehouse bool) error {
	label := filepath.Join(archive, "SYNTHETIC.txt")
	wanted := fmt.Sprintf("Synthetic data from: almanac demo --days %d --per-day %d --seed %d\n", o.Days, o.PerDay, o.Seed)
	found, err := os.ReadFile(label)
	entries, _ := os.ReadDir(archive) // no folder, no entries
	switch {
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return err
	case string(found) != wanted && (hasWarehouse || len(entries) > 0):
		return fmt.Errorf("%s holds other data than this demo's; name another --dir", o.Dir)
	}
	if err := os.MkdirAll(archive, 0o755); err != nil {
		return err
	}
	return os.WriteFile(label, []byte(wanted), 0o644)
}
