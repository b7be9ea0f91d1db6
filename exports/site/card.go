package site

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"text/template"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// card writes the dataset card. A column's text is its view's comment, unless the table's own header says otherwise.
func card(ctx context.Context, w *folder.Writer, s *Summary) ([]byte, error) {
	views := map[string]sql.Header{}
	for _, view := range sql.Views() {
		views[view.Name] = sql.ParseHeader(view.Text)
	}
	shared, listed := sql.Columns(), w.Listed()
	var configs []schema.View
	for _, table := range sql.Exports() {
		i := slices.IndexFunc(listed, func(f manifest.File) bool { return strings.HasPrefix(f.Path, "data/"+table.Name+"/") })
		if i < 0 {
			continue // a config without files would break the loading of the others
		}
		columns, err := schema.Rows[schema.Column](ctx, w.DB, `
			SELECT column_name AS name, replace(column_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type
			FROM (DESCRIBE FROM read_parquet(?, hive_partitioning = false))`, schema.ExactPath(w.PathOf(listed[i].Path)))
		if err != nil {
			return nil, err
		}
		header := sql.ParseHeader(table.Text)
		for c, column := range columns {
			columns[c].Comment = cmp.Or(header.Columns[column.Name], views[table.Name].Columns[column.Name], shared[column.Name])
		}
		configs = append(configs, schema.View{Name: table.Name, Comment: header.Summary, Columns: columns})
	}
	page, err := template.New("card.md").Funcs(formats).ParseFS(files, "templates/card.md")
	if err != nil {
		return nil, err
	}
	var card bytes.Buffer
	err = page.Execute(&card, struct {
		home
		Configs []schema.View
	}{home{s}, configs})
	return card.Bytes(), err
}
