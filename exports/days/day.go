package days

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

func (d day) file(table string) manifest.File {
	return manifest.File{Path: manifest.TablePath(table, d.Date), Inputs: d.Inputs}
}

var tables = sync.OnceValue(sql.Exports)

// writeFigures writes all of a day but its capsules.
func (w *Writer) writeFigures(ctx context.Context, db *schema.DB, d day) error {
	if err := db.Exec(ctx, sql.Query("days/gather")); err != nil {
		return fmt.Errorf("%s: %w", d.Date, err)
	}
	for _, table := range tables() {
		if table.Name == "capsules" || table.Name == "probes" && !d.HasProbes {
			continue
		}
		if err := w.WriteParquet(ctx, db, d.file(table.Name), table.SQL, folder.NarrowRows); err != nil {
			return err
		}
	}
	return w.writeDayJSON(ctx, db, d)
}

// writeCapsules sorts a large day in ranges of ids: the engine's own sort needs more memory the more it spills.
func (w *Writer) writeCapsules(ctx context.Context, db *schema.DB, d day) error {
	if err := db.Exec(ctx, d.choosing(0, 1)); err != nil {
		return err
	}
	table, _ := tables().Find("capsules")
	query, pieces := table.SQL, 1+d.Capsules/folder.LargeCapsules
	if pieces > 1 {
		var sorted []string
		for piece := range pieces {
			path := w.StagingPath(fmt.Sprint(d.Date, "/", piece))
			defer os.Remove(path)
			sorted = append(sorted, schema.Literal(schema.ExactPath(path)))
			if err := db.Exec(ctx, d.choosing(piece, pieces)+folder.CopyToParquet(query, path, folder.WideRows)); err != nil {
				return fmt.Errorf("capsules of %s: %w", d.Date, err)
			}
		}
		query = "FROM read_parquet([" + strings.Join(sorted, ", ") + "], hive_partitioning = false)"
	}
	return w.WriteParquet(ctx, db, d.file(table.Name), query, folder.WideRows)
}

// describe gives each table's columns, with the meaning that its view gives them unless its own header says otherwise.
func describe(ctx context.Context, db *schema.DB) (described []schema.View, err error) {
	if err := db.Exec(ctx, sql.Query("days/gather")); err != nil {
		return nil, err
	}
	views, shared := sql.Views(), sql.Columns()
	for _, table := range tables() {
		columns, err := schema.Rows[schema.Column](ctx, db,
			"SELECT column_name AS name, replace(column_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type FROM (DESCRIBE "+table.SQL+")")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
		view, _ := views.Find(table.Name)
		own, inherited := sql.ParseHeader(table.Text), sql.ParseHeader(view.Text)
		for i, column := range columns {
			columns[i].Comment = cmp.Or(own.Columns[column.Name], inherited.Columns[column.Name], shared[column.Name])
		}
		described = append(described, schema.View{Name: table.Name, Comment: own.Summary, Columns: columns})
	}
	return described, nil
}
