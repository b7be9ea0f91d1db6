package schema

import (
	"context"
	"strings"

	"almanac/internal/text"
)

// View is a public view and what its comments say.
type View struct {
	Name    string   `json:"name"`
	Comment string   `json:"comment"`
	Columns []Column `json:"columns"`
}

// Column is one column of a View.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Comment string `json:"comment"`
}

// Table lays the view's columns out for people.
func (v View) Table() text.Table {
	table := text.Table{Header: []string{"column", "type", "meaning"}, Wrap: true}
	for _, column := range v.Columns {
		kind, _, _ := strings.Cut(column.Type, "(") // a struct's members are in its meaning
		table.Add(column.Name, kind, column.Comment)
	}
	return table
}

// Dictionary lists the public views by name.
func (db *DB) Dictionary(ctx context.Context) ([]View, error) {
	return Rows[View](ctx, db, `
		SELECT
			view_name AS name,
			any_value(views.comment) AS comment,
			list({'name': column_name, 'type': replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ'), 'comment': columns.comment} ORDER BY column_index) AS columns
		FROM duckdb_views() AS views
		JOIN duckdb_columns() AS columns ON table_oid = view_oid AND columns.database_name = views.database_name
		WHERE views.database_name = ? AND views.schema_name = 'main'
		GROUP BY view_name
		ORDER BY view_name`, catalogName)
}
