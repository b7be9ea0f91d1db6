// Package table reads the tables that users bring: CSV, TSV, JSON Lines,
// Parquet and Arrow, gzipped or not, as people and spreadsheets save them.
// What could mean two things is refused, with the line and the value.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"almanac/internal/arrowfile"
	"almanac/schema"
	"almanac/sql"
)

// Table is a file as the engine sees it, on the connection that opened it.
type Table struct {
	// Name is what messages call the file.
	Name string
	// Relation is a temporary view: row_number, then each column under its SQL name. Empty rows
	// are left out. Each query reads the file again, on all threads unless it asks for row_number.
	Relation string
	Columns  []Column

	db     *schema.DB
	folder string
	// layout is nil unless the file is delimited text.
	layout *layout
}

// Column is one column of a Table.
type Column struct {
	// Name is the header as written.
	Name string
	// SQL is its name in the relation. In delimited text every column is VARCHAR.
	SQL string
}

// Text is an expression for the cell as trimmed text, and NULL if it is empty.
func (c Column) Text() string { return "cell_text(" + c.SQL + ")" }

// Value is Text, and NULL too for the marks of a missing value, such as NA.
func (c Column) Value() string { return "cell_value(" + c.SQL + ")" }

// Open reads the file at path, which messages will call name. Its content tells its format.
func Open(ctx context.Context, db *schema.DB, path, name string) (*Table, error) {
	folder, err := os.MkdirTemp("", "almanac-table-")
	if err != nil {
		return nil, err
	}
	t := &Table{Name: name, Relation: schema.FunctionName("user_table"), db: db, folder: folder}
	if err := t.open(ctx, path); err != nil {
		return nil, errors.Join(t.Explain(err), t.Close())
	}
	return t, nil
}

// Close removes the working copy, after which Relation cannot be read.
func (t *Table) Close() error { return os.RemoveAll(t.folder) }

// IsText says whether the file is delimited text, which states no types.
func (t *Table) IsText() bool { return t.layout != nil }

func (t *Table) copyPath() string { return filepath.Join(t.folder, "rows") }

func (t *Table) open(ctx context.Context, path string) error {
	format, err := t.stage(path)
	if err != nil {
		return err
	}
	file := schema.Literal(schema.ExactPath(t.copyPath()))
	var reader string
	var names []string
	switch format {
	case delimited:
		reader, names = t.layout.reader(file), t.layout.header
	case jsonLines:
		// Left to itself, the reader would guess at dates, and make a map of many keys.
		reader = "read_json(" + file + ", sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0, dateformat = '%Y-%m-%d', timestampformat = '%Y-%m-%dT%H:%M:%SZ', hive_partitioning = false)"
	case arrowIPC:
		if err := arrowfile.ToParquet(t.copyPath(), t.copyPath()+".parquet"); err != nil {
			return err
		}
		file = schema.Literal(schema.ExactPath(t.copyPath() + ".parquet"))
		fallthrough
	case parquet:
		reader = "read_parquet(" + file + ", hive_partitioning = false)"
	}
	if names == nil {
		described, err := schema.Rows[struct{ ColumnName, ColumnType string }](ctx, t.db, "SELECT column_name, column_type FROM (DESCRIBE FROM "+reader+")")
		if err != nil {
			return err
		}
		var cells []string
		for _, column := range described {
			cell := schema.Identifier(column.ColumnName)
			if column.ColumnType == "JSON" { // values of mixed types, which are read as their text
				cell += " ->> '$'"
			}
			names, cells = append(names, column.ColumnName), append(cells, cell)
		}
		reader = "(SELECT " + strings.Join(cells, ", ") + " FROM " + reader + ")"
	}
	var aliases, texts []string
	for i, name := range names {
		column := Column{Name: strings.TrimSpace(name), SQL: fmt.Sprintf("column_%d", i+1)}
		t.Columns, aliases, texts = append(t.Columns, column), append(aliases, column.SQL), append(texts, column.Text())
	}
	return t.db.Exec(ctx, fmt.Sprintf("%s; CREATE TEMP VIEW %s AS FROM (SELECT row_number() OVER () AS row_number, * FROM %s AS file(%s)) WHERE coalesce(%s) IS NOT NULL",
		sql.Query("table/cells"), t.Relation, reader, strings.Join(aliases, ", "), strings.Join(texts, ", ")))
}

// key is a header without its case, spaces and punctuation.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Find gives the column of that name, whatever its case and spacing: "Question ID" is question_id.
// If there is none, it gives a column of NULLs, and found is false.
func (t *Table) Find(name string) (column Column, found bool, err error) {
	matches := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return key(c.Name) != key(name) })
	if len(matches) > 1 {
		if exact := slices.DeleteFunc(slices.Clone(matches), func(c Column) bool { return c.Name != name }); len(exact) == 1 {
			return exact[0], true, nil
		}
		return column, false, fmt.Errorf("%s: found %d columns named %s, wanted one", t.Name, len(matches), name)
	}
	if len(matches) == 0 {
		return Column{Name: name, SQL: absent}, false, nil
	}
	return matches[0], true, nil
}

const absent = "NULL::VARCHAR"

// Require is Find for a column that must be there.
func (t *Table) Require(name string) (Column, error) {
	column, found, err := t.Find(name)
	if err != nil || found {
		return column, err
	}
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return column, fmt.Errorf("%s: found the columns %.300s, wanted one named %s", t.Name, strings.Join(names, ", "), name)
}

// Place names a row_number as its author would look for it: "line 7" in delimited text, and otherwise "row 7".
func (t *Table) Place(row int) string {
	if t.IsText() {
		return fmt.Sprintf("line %d", t.layout.lineOf(t.copyPath(), row))
	}
	return fmt.Sprintf("row %d", row)
}

// Refuse gives an error for the first row that meets an SQL condition, with its cell in column; nil if none does.
func (t *Table) Refuse(ctx context.Context, column Column, condition, wanted string) error {
	bad, err := schema.One[struct {
		RowNumber int
		Cell      string
	}](ctx, t.db, fmt.Sprintf("SELECT row_number, %s AS cell FROM %s WHERE %s ORDER BY row_number LIMIT 1", column.Text(), t.Relation, condition))
	if err != nil || bad.RowNumber == 0 {
		return t.Explain(err)
	}
	return fmt.Errorf("%s, %s: found %s %.80q, wanted %s", t.Name, t.Place(bad.RowNumber), column.Name, bad.Cell, wanted)
}

// Explain words an error from a query of Relation for the file's author. Nil stays nil.
func (t *Table) Explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, schema.ErrMemory) {
		return err
	}
	if t.IsText() {
		if fault := t.layout.firstFault(t.copyPath()); fault != nil {
			return fmt.Errorf("%s, %w", t.Name, fault)
		}
	}
	cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), t.copyPath(), t.Name), "\n")
	return fmt.Errorf("%s: %s", t.Name, cmp.Or(cause, "cannot be read"))
}
