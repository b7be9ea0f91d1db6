package jobs

import (
	"context"
	"fmt"

	"almanac/analytics/audit"
	"almanac/exports"
	"almanac/exports/publish"
	"almanac/internal/text"
	"almanac/schema"
)

// Publish sends an export to the Hub. With a warehouse at hand it first audits
// the runs that are not published, unless the export has just done so.
func (e Env) Publish(ctx context.Context, o publish.Options, supersede, isAudited bool) (publish.Report, error) {
	client, err := e.Remote.Hub()
	if err != nil {
		return publish.Report{}, err
	}
	o.Progress, o.Supersede = e.Progress, supersede
	if e.hasWarehouse() && !isAudited {
		o.Gate = func(published int) error {
			_, err := schema.With(ctx, schema.Read, e.Warehouse.Bounded(), func(db *schema.DB) (bool, error) {
				return true, audit.Gate(ctx, db, published)
			})
			return err
		}
	}
	attempts := 0
	report, err := superseding(ctx, e, supersede, func() (publish.Report, error) {
		if attempts++; attempts > 1 { // the manifest and the card must first come to say what they supersede
			if _, err := e.Export(ctx, exports.Options{Dir: o.Dir}, false); err != nil {
				return publish.Report{}, err
			}
		}
		return publish.Export(ctx, client, e.Warehouse, o)
	})
	if !o.DryRun && (err != nil || report.Commits > 0) {
		e.log(ctx, "publish", fmt.Sprintf("%s to %s at %s", text.Count(len(report.Files), "file"), o.Repo, report.Head), err)
	}
	return report, err
}
