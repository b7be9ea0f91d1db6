// Package exports writes the warehouse out: each day as Parquet and JSON, the
// archive of signed files, the dataset card and the site; backups in the same
// format; and the publication of an export on the Hub.
package exports

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"almanac/exports/days"
	"almanac/exports/folder"
	"almanac/exports/site"
	"almanac/exports/site/lookup"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// Options say where to export.
type Options struct {
	Dir string
	// Day, if set, is derived again even if its files look current.
	Day string
	// Gate is asked before anything is put in place, with the number of runs that are exported already. It may be nil.
	Gate     func(ctx context.Context, db *schema.DB, exported int) error
	Progress progress.Display
}

// Export writes the days that are missing or changed, and the files that describe the whole.
func Export(ctx context.Context, db *schema.DB, o Options) (_ folder.Report, err error) {
	var byDay days.Writer
	defer func() { err = errors.Join(err, byDay.Close()) }()
	var summary site.Summary
	plan := func(w *folder.Writer) error {
		// Nothing is in place before all tasks are done, so the gate can be one of them.
		if o.Gate != nil {
			w.Plan(false, func(ctx context.Context, db *schema.DB) error {
				return o.Gate(ctx, db, w.Manifest.SharedRuns(w.Previous))
			})
		}
		w.PlanProbes()
		if err := lookup.Plan(ctx, w); err != nil {
			return err
		}
		// Both of these are mostly the engine's planning, which takes one core.
		var both errgroup.Group
		both.Go(func() error { return byDay.Plan(ctx, w, o.Day) })
		both.Go(func() error {
			return db.Apart(ctx, func(db *schema.DB) (err error) {
				summary, err = schema.One[site.Summary](ctx, db, schema.PlannedOnce, sql.Query("site/summary"))
				return err
			})
		})
		return both.Wait()
	}
	finish := func(w *folder.Writer) error {
		return site.Write(w, &summary, byDay.Tables)
	}
	return folder.Write(ctx, db, o.Dir, o.Progress, plan, finish)
}
