package schema

import (
	"context"
	"strings"

	"almanac/internal/text"
	"almanac/sql"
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
	return Rows[View](ctx, db, sql.Query("warehouse/dictionary"), catalogName)
}

// ImportedTables lists the tables of the schema imports by name.
func (db *DB) ImportedTables(ctx context.Context) ([]View, error) {
	return Rows[View](ctx, db, sql.Query("warehouse/imported_tables"), catalogName)
}
