package exports

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
)

// Backup writes all that cannot be derived again: an export's archive and
// manifest with nothing withheld, and the tables that no run derives. A file
// that is there already is not written again.
func Backup(ctx context.Context, db *schema.DB, dir string, display progress.Display) (Report, error) {
	plan := func(w *writer) error {
		tables, err := schema.Rows[string](ctx, db, `
			SELECT schema_name || '.' || table_name FROM duckdb_tables()
			WHERE database_name = current_database() AND schema_name IN ('imports', 'forecast', 'trust') ORDER BY 1`)
		if err != nil {
			return err
		}
		for _, table := range slices.Concat(schema.LedgerTables, tables) {
			w.planTable("tables/", table, "true")
		}
		kept, err := schema.Rows[storedFile](ctx, db, `
			SELECT 'kept/' || sha256 AS path, sha256, size FROM store.files WHERE sha256 IN (SELECT file_sha256 FROM store.kept)`)
		w.planStoredFiles(kept)
		return err
	}
	return write(ctx, db, dir, manifest.Backup, display, plan, func(*writer) error { return nil })
}

// asText matches the types that do not come back from Parquet as they went in.
var asText = regexp.MustCompile(`HUGEINT|BIGNUM|UNION|\bBIT\b|INTERVAL|TIME WITH`)

// planTable copies the rows of a table that meet a condition, unless they are those already there.
func (w *writer) planTable(folder, table, condition string) {
	w.tasks = append(w.tasks, func(ctx context.Context, db *schema.DB) error {
		source := schema.TableName(table) + " AS whole_row WHERE " + condition
		columns, err := schema.Rows[schema.Column](ctx, db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM "+source+")")
		if err != nil {
			return err
		}
		file := manifest.File{Path: folder + fileName(table) + ".parquet", Table: table}
		selected := make([]string, len(columns))
		for i, c := range columns {
			file.Types, selected[i] = append(file.Types, c.Type), schema.Identifier(c.Name)
			if asText.MatchString(c.Type) {
				selected[i] += "::VARCHAR AS " + selected[i]
			}
		}
		content, err := schema.One[struct {
			Rows int64
			Hash string
		}](ctx, db, "SELECT count(*) AS rows, sum(hash(whole_row))::VARCHAR AS hash FROM "+source)
		if err != nil || content.Rows == 0 && !strings.HasPrefix(table, "imports.") {
			return err
		}
		file.Inputs = wire.Sum(fmt.Append(nil, columns, content)).Short()
		if old, found := w.previous.Find(file.Path); found && old.Inputs == file.Inputs && w.keep(old) {
			return nil
		}
		return w.writeParquet(ctx, db, file, "SELECT "+strings.Join(selected, ", ")+" FROM "+source, wideRows)
	})
}
