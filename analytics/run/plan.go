package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// DueCutoff is a cutoff without a run.
type DueCutoff struct {
	Cutoff time.Time `json:"cutoff"`
	// AwaitedBatches counts those that its index is the first to list, and that are not verified.
	AwaitedBatches int       `json:"awaited_batches"`
	WaitsUntil     time.Time `json:"waits_until"`
	IsWaiting      bool      `json:"is_waiting"`
}

// DueCutoffs lists the cutoffs up to clock that have no run.
func DueCutoffs(ctx context.Context, db *schema.DB, clock time.Time) (due []DueCutoff, err error) {
	err = withOutlook(ctx, db, "due_cutoffs", schema.Row{clock, nil}, func(e *derive.Engine, _ sql.Catalog) error {
		due, err = schema.Rows[DueCutoff](ctx, e.DB, "FROM due_cutoffs ORDER BY cutoff")
		return err
	})
	return due, err
}

// withOutlook makes one of the current rules that look at what has not run yet.
func withOutlook(ctx context.Context, db *schema.DB, family string, clock schema.Row, read func(e *derive.Engine, current sql.Catalog) error) error {
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return err
	}
	return derive.With(ctx, db, sql.Query("runs/given"), func(e *derive.Engine) error {
		if err := e.Give(ctx, "clock", []schema.Row{clock}); err != nil {
			return err
		}
		if err := e.Use(ctx, catalog, catalog.WithNeeds(catalog.Latest(family).Name)); err != nil {
			return err
		}
		if err := e.Make(ctx, family); err != nil {
			return err
		}
		return read(e, catalog.Current())
	})
}

// plan gives the next runs, under the current definitions, and the cutoffs that still wait after them.
func plan(ctx context.Context, db *schema.DB, forced time.Time) (runs []manifest.Run, waiting []DueCutoff, err error) {
	last, err := schema.One[struct {
		Cutoff    time.Time
		IsLoading bool
	}](ctx, db, "SELECT max(cutoff) AS cutoff, (SELECT is_loading FROM store.format) AS is_loading FROM store.runs")
	now := db.Options.Clock()
	switch {
	case err != nil:
		return nil, nil, err
	case last.IsLoading:
		return nil, nil, errors.New("the last ingest was interrupted, and a run now would be frozen without its batches; repeat that ingest first")
	case forced.After(now):
		return nil, nil, fmt.Errorf("the cutoff is in the future: found %s, wanted %s or earlier", forced.Format(time.RFC3339), now.Format(time.RFC3339))
	case !forced.IsZero() && forced.Before(last.Cutoff):
		return nil, nil, fmt.Errorf("runs are never restated: found the cutoff %s, wanted one after the last run's, %s", forced.Format(time.RFC3339), last.Cutoff.Format(time.RFC3339))
	}
	err = withOutlook(ctx, db, "next_runs", schema.Row{now, schema.Null(forced)}, func(e *derive.Engine, current sql.Catalog) error {
		if waiting, err = schema.Rows[DueCutoff](ctx, e.DB, "FROM due_cutoffs WHERE is_waiting AND cutoff > ? ORDER BY cutoff", forced); err != nil {
			return err
		}
		runs, err = schema.Rows[manifest.Run](ctx, e.DB, "SELECT *, ?::VARCHAR AS definition_set FROM next_runs ORDER BY run_id", current.Fingerprint())
		if err != nil || len(runs) == 0 {
			return err
		}
		return db.RecordDefinitionSet(ctx, current)
	})
	return runs, waiting, err
}
