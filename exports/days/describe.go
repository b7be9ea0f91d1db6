package days

import (
	"cmp"
	"context"
	"fmt"

	"almanac/schema"
	"almanac/sql"
)

// describe gives each table's columns, with the meaning that its view gives them unless its own header says otherwise.
func describe(ctx context.Context, db *schema.DB) (described []schema.View, err error) {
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
