package jobs

import (
	"context"
	"path/filepath"

	"almanac/analytics/reports/reproduce"
	"almanac/internal/claims"
	"almanac/internal/text"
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
			return reproduce.InExport(ctx, db, dir, export, file, stated)
		})
		return err
	})
	return report, err
}
