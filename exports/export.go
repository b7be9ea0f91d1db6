// Package exports writes the warehouse out: each day as Parquet and JSON, the
// archive of signed files, the dataset card and the site; backups in the same
// format; and the publication of an export on the Hub.
package exports

import (
	"context"
	"fmt"

	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
)

// Notice goes on the site, the card and every JSON file.
const Notice = "An independent implementation of the SovSpace method published at proofof.ai: its figures will not equal proofof.ai's. " +
	"A prediction is not a measurement or a judgement of any subject."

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
func Export(ctx context.Context, db *schema.DB, o Options) (Report, error) {
	var summary Summary
	plan := func(w *writer) error {
		// Nothing is in place before all tasks are done, so the gate can be one of them.
		if o.Gate != nil {
			w.tasks = append(w.tasks, func(ctx context.Context, db *schema.DB) error {
				return o.Gate(ctx, db, w.manifest.SharedRuns(w.previous))
			})
		}
		w.tasks = append(w.tasks, func(ctx context.Context, db *schema.DB) (err error) {
			summary, err = schema.One[Summary](ctx, db, embedded("day/summary.sql"))
			return err
		})
		w.planTable("archive/tables/", "store.probes", "batch_root IN (FROM store.shown)")
		return w.planDays(ctx, o.Day)
	}
	finish := func(w *writer) error {
		summary.complete(w.manifest, w.listed())
		return w.writePages(ctx, &summary)
	}
	return write(ctx, db, o.Dir, manifest.Export, o.Progress, plan, finish)
}

func errNoExport(dir string) error {
	return fmt.Errorf("there is no export in %s: run `almanac export` first, or name its folder with --out", dir)
}

// readExport is for what lets files out, and so refuses a backup.
func readExport(dir string) (*manifest.Manifest, error) {
	m, err := manifest.Read(dir)
	if err == nil && m.Format != manifest.Export {
		return nil, fmt.Errorf("%s is a backup, which withholds nothing; wanted an export", dir)
	}
	return m, err
}
