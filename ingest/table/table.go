// Package table reads the tables that users bring: CSV, TSV, workbooks, JSON Lines,
// Parquet and Arrow, gzipped or not, as people and programs save them.
// What could mean two things is refused, with the line and the value.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"almanac/schema"
	"almanac/sql"
)

// Table is a file as the engine sees it, on the connection that opened it.
type Table struct {
	// Name is what messages call the file.
	Name string
	// Relation is a temporary view: row_number, which rises but may skip, then each column under
	// its SQL name. Empty rows are left out. Each query reads the file again.
	Relation string
	Columns  []Column
	Reading  Reading

	db           *schema.DB
	options      Options
	folder       string
	isSemicolons bool
}

// Column is one column of a Table.
type Column struct {
	// Name is the header as written.
	Name string
	// SQL is its name in the relation. Except in Parquet and Arrow it is VARCHAR, and holds the cell as written.
	SQL string
	// IsFolder marks a column that a folder's name gives, as in region=north.
	IsFolder bool

	// A column of Parquet or Arrow has a statedType, and one of JSON a shape.
	statedType string
	shape      *shape
}

func (c Column) isUntyped() bool { return c.statedType == "" && c.shape == nil }

// Open reads the file at path, which messages will call name. Its content tells its format, and the folders in name may add columns.
func (o Options) Open(ctx context.Context, db *schema.DB, path, name string) (*Table, error) {
	folder, err := os.MkdirTemp("", "almanac-table-")
	if err != nil {
		return nil, err
	}
	t := &Table{Name: name, Relation: schema.FunctionName("user_table"), db: db, options: o, folder: folder}
	if err := t.open(ctx, path); err != nil {
		return nil, errors.Join(t.Explain(err), t.Close())
	}
	return t, nil
}

// Close removes the working copy, after which Relation cannot be read.
func (t *Table) Close() error { return os.RemoveAll(t.folder) }

// IsText says whether the file is delimited text or a sheet, which have lines and state no types.
func (t *Table) IsText() bool { return t.Reading.File != "" }

func (t *Table) open(ctx context.Context, path string) error {
	reader, err := t.stage(ctx, path)
	if err != nil {
		return err
	}
	cells := append([]string{"*"}, t.addFolderColumns()...)
	return t.db.Exec(ctx, fmt.Sprintf("%s; CREATE TEMP VIEW %s AS SELECT %s FROM %s", sql.Query("table/cells"), t.Relation, strings.Join(cells, ", "), reader))
}

// maxColumns is where the engine's time to plan a query starts to grow faster than the table.
const maxColumns = 2000

func checkWidth(columns int) error {
	if columns > maxColumns {
		return fmt.Errorf("found more columns than the limit of %d: give each value a row of its own instead", maxColumns)
	}
	return nil
}

// withoutNUL makes text fit for a statement, which the engine would end at that character.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "\ufffd") }

func (t *Table) addColumn(name string, column Column) Column {
	column.Name, column.SQL = strings.Join(strings.Fields(withoutNUL(name)), " "), fmt.Sprintf("column_%d", len(t.Columns)+1)
	if t.options.HasNoHeader && column.Name == "" {
		column.Name = column.SQL
	}
	t.Columns = append(t.Columns, column)
	return column
}

// addFolderColumns adds those that Hive, Spark and pandas keep in the names of folders, and gives their expressions.
// The innermost folder counts, and a column of the file's own comes before any.
func (t *Table) addFolderColumns() (cells []string) {
	var names []string
	values := map[string]string{}
	for folder := range strings.SplitSeq(filepath.Dir(t.Name), "/") {
		if name, value, isPair := strings.Cut(folder, "="); isPair && name != "" {
			names, values[unescape(name)] = append(names, unescape(name)), unescape(value)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }) {
			added := t.addColumn(name, Column{IsFolder: true})
			cells = append(cells, fmt.Sprintf("nullif(%s, '__HIVE_DEFAULT_PARTITION__') AS %s", schema.Literal(values[name]), added.SQL))
		}
	}
	return cells
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return withoutNUL(strings.ToValidUTF8(text, "\ufffd"))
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

// IsFound is false for what Find gives in place of a column.
func (c Column) IsFound() bool { return c.SQL != absent && c.SQL != "" }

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
		return fmt.Sprintf("line %d", row)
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
	if fault, isAtLine := errors.AsType[*lineError](err); isAtLine {
		return fmt.Errorf("%s, %w", t.Name, fault)
	}
	cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), t.savedPath(), t.Name), "\n")
	return fmt.Errorf("%s: %s", t.Name, cmp.Or(cause, "cannot be read"))
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }

func atLine(line int, cause error) error { return &lineError{line, cause} }
