package folder

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// asText matches the types that do not come back from Parquet as they went in.
var asText = regexp.MustCompile(`HUGEINT|BIGNUM|UNION|\bBIT\b|INTERVAL|TIME WITH`)

// PlanTable copies the rows of a table that meet a condition, unless they are those already there.
func (w *Writer) PlanTable(folder, table, condition string) {
	w.Plan(false, func(ctx context.Context, db *schema.DB) error {
		source := schema.TableName(table) + " AS whole_row WHERE " + condition
		columns, err := schema.Rows[schema.Column](ctx, db, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM "+source+")")
		if err != nil {
			return err
		}
		file := manifest.File{Path: folder + FileName(table) + ".parquet", Table: table}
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
		if old, found := w.Previous.Find(file.Path); found && old.Inputs == file.Inputs && w.Keep(old) {
			return nil
		}
		return w.WriteParquet(ctx, db, file, "SELECT "+strings.Join(selected, ", ")+" FROM "+source, WideRows)
	})
}
