// Package backup copies out what a warehouse cannot derive again.
package backup

import (
	"context"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/schema"
	"almanac/sql"
)

// Write writes all that cannot be derived again: an export's archive and
// manifest with nothing withheld, and the tables that no run derives. A file
// that is there already is not written again.
func Write(ctx context.Context, db *schema.DB, dir string, display progress.Display) (folder.Report, error) {
	plan := func(w *folder.Writer) error {
		tables, err := schema.Rows[string](ctx, db, sql.Query("backup/tables"))
		if err != nil {
			return err
		}
		for _, table := range slices.Concat(schema.LedgerTables, tables) {
			w.PlanTable("tables/", table, "true")
		}
		kept, err := schema.Rows[manifest.File](ctx, db, "SELECT 'kept/' || sha256 AS path, sha256, size FROM store.files SEMI JOIN store.kept ON files.sha256 = file_sha256")
		w.PlanStoredFiles(kept)
		return err
	}
	return folder.Write(ctx, db, dir, manifest.Backup, display, plan, func(*folder.Writer) error { return nil })
}
