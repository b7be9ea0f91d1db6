package jobs

import (
	"context"
	"fmt"
	"path/filepath"

	"almanac/analytics/reports/reproduce"
	"almanac/exports/check"
	"almanac/internal/claims"
	"almanac/internal/manifest"
	"almanac/internal/text"
	"almanac/internal/wire"
	"almanac/schema"
)

// Reproduce checks a claims file against an export if one is named, and against
// the warehouse otherwise. With an export and no file, it takes the export's own claims.
func (e Env) Reproduce(ctx context.Context, file, export string) (report reproduce.Report, err error) {
	read := func(path string) ([]claims.Claim, error) {
		content, err := text.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return claims.Parse(path, content)
	}
	var stated []claims.Claim
	if file != "" {
		if stated, err = read(file); err != nil {
			return report, err
		}
	}
	if export == "" {
		return schema.With(ctx, schema.Read, e.Warehouse, func(db *schema.DB) (reproduce.Report, error) {
			return reproduce.InWarehouse(ctx, db, file, stated)
		})
	}
	err = e.withExport(ctx, export, everything, func(dir string) (err error) {
		if file == "" {
			file = filepath.Join(dir, "claims.toml")
			if stated, err = read(file); err != nil {
				return err
			}
		}
		report, err = schema.With(ctx, schema.Scratch, e.Warehouse, func(db *schema.DB) (reproduce.Report, error) {
			return reproduce.InExport(ctx, db, dir, export, file, stated, e.deriveFigures)
		})
		return err
	})
	return report, err
}

// deriveFigures fills a warehouse from an export's Parquet files, and has the code that made its figures and pages make them again.
func (e Env) deriveFigures(ctx context.Context, dir string, m *manifest.Manifest) (reproduce.Derived, []*wire.Fault, error) {
	r, err := schema.With(ctx, schema.Ephemeral, e.Warehouse.Bounded(), func(db *schema.DB) (check.Result, error) {
		if err := reproduce.FillWarehouse(ctx, db, dir, m); err != nil {
			return check.Result{}, fmt.Errorf("deriving the figures from data/: %w", err)
		}
		return check.Export(ctx, db, dir, m)
	})
	return reproduce.Derived{Figures: r.Figures, Pages: r.Pages, Unchecked: r.Unchecked}, r.Faults, err
}
