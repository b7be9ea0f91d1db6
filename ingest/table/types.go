package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"almanac/schema"
)

// cellType is a type that a column of delimited text takes if every value in it matches the pattern.
type cellType struct {
	name, pattern string
	// read is its expression, of the value. Times have none, as Table.Time reads them.
	read string
	// mark is the decimal mark.
	mark rune
}

// Leading zeros, and more digits than fit, mark an identifier, which stays text.
const wholeNumber = `-?(0|[1-9]\d{0,17})`

// cellTypes are tried in order.
var cellTypes = []cellType{
	{name: "BOOLEAN", pattern: `(?i)true|false`, read: "%s::BOOLEAN"},
	{name: "BIGINT", pattern: wholeNumber, read: "%s::BIGINT"},
	{name: "DOUBLE", pattern: `(` + wholeNumber + `(\.\d+)?|-?\.\d+)([eE][-+]?\d\d?)?`, read: "%s::DOUBLE", mark: '.'},
	{name: "DOUBLE", pattern: wholeNumber + `(,\d+)?`, read: "replace(%s, ',', '.')::DOUBLE", mark: ','},
	{name: "DATE", pattern: `[^:]*[-/. ]\d{4}|\d{4}[-/.]\d\d?[-/.]\d\d?`},
	{name: "TIMESTAMPTZ", pattern: `.*([-/. ]\d{4}|\d{4}[-/.]\d\d?[-/.]).*`},
}

// fits is an aggregate for whether a column has this type.
func (c cellType) fits(column string, delimiter rune) string {
	all := func(pattern string) string {
		return fmt.Sprintf("bool_and(regexp_full_match(%s, %s))", column, schema.Literal(pattern))
	}
	if c.mark == ',' || c.mark == '.' && delimiter == ';' {
		// Here 1,234 and 1.234 may be a thousand and more, unless another value shows that they are not.
		return fmt.Sprintf("%s AND (%s OR NOT %s)", all(c.pattern), all(wholeNumber), all(`-?(\d+|[1-9]\d{0,2}[.,]\d{3})`))
	}
	return all(c.pattern)
}

// readings holds a column's expression as each type that fits it, by the type's name. It is nil if there are no values.
type readings map[string]string

func (t *Table) readings(ctx context.Context) ([]readings, error) {
	var values, lists []string
	for _, column := range t.Columns {
		var fits []string
		for _, candidate := range cellTypes {
			fits = append(fits, candidate.fits(column.SQL, t.layout.delimiter))
		}
		values = append(values, column.Value()+" AS "+column.SQL)
		lists = append(lists, fmt.Sprintf("CASE WHEN count(%s) > 0 THEN [%s] ELSE [] END", column.SQL, strings.Join(fits, ", ")))
	}
	fitting, err := schema.One[[][]bool](ctx, t.db, fmt.Sprintf("SELECT [%s] FROM (SELECT %s FROM %s)", strings.Join(lists, ", "), strings.Join(values, ", "), t.Relation))
	if err != nil {
		return nil, t.Explain(err)
	}
	all := make([]readings, len(t.Columns))
	for i, column := range t.Columns {
		if len(fitting[i]) > 0 {
			all[i] = readings{}
		}
		time := sync.OnceValues(func() (string, error) { return t.Time(ctx, column) })
		for k, candidate := range cellTypes[:len(fitting[i])] {
			if !fitting[i][k] {
				continue
			}
			if candidate.read != "" {
				all[i][candidate.name] = fmt.Sprintf(candidate.read, column.Value())
			} else if expression, err := time(); err == nil { // times that could be read two ways stay text
				all[i][candidate.name] = "(" + expression + ")::" + candidate.name
			}
		}
	}
	return all, ctx.Err()
}

// commonType is the first of cellTypes that fits a column in every file, or "" for text.
func commonType(files []readings) string {
	files = slices.DeleteFunc(slices.Clone(files), func(r readings) bool { return r == nil })
	for _, candidate := range cellTypes {
		if len(files) > 0 && !slices.ContainsFunc(files, func(r readings) bool { return r[candidate.name] == "" }) {
			return candidate.name
		}
	}
	return ""
}

// uniqueNames names the columns that have no name, or that of an earlier one, by their place.
func (t *Table) uniqueNames() []string {
	var names []string
	for i, column := range t.Columns {
		name := cmp.Or(column.Name, column.SQL)
		for slices.ContainsFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name += fmt.Sprintf("_%d", i+1)
		}
		names = append(names, name)
	}
	return names
}

// typedQuery selects the rows of all tables, matching columns by name.
func typedQuery(ctx context.Context, tables []*Table) (query string, err error) {
	byFile, byName := make([][]readings, len(tables)), map[string][]readings{}
	for i, t := range tables {
		if !t.IsText() {
			continue
		}
		if byFile[i], err = t.readings(ctx); err != nil {
			return "", err
		}
		for c, name := range t.uniqueNames() {
			byName[strings.ToLower(name)] = append(byName[strings.ToLower(name)], byFile[i][c])
		}
	}
	selects := make([]string, len(tables))
	for i, t := range tables {
		var cells []string
		for c, name := range t.uniqueNames() {
			cell := t.Columns[c].SQL
			switch chosen := commonType(byName[strings.ToLower(name)]); {
			case !t.IsText():
			case byFile[i][c] == nil && t.Columns[c].Name == "":
				continue // a spreadsheet's spare column
			case chosen != "" && byFile[i][c] == nil:
				cell = "NULL::" + chosen
			case chosen != "":
				cell = byFile[i][c][chosen]
			}
			cells = append(cells, cell+" AS "+schema.Identifier(name))
		}
		selects[i] = "SELECT " + strings.Join(cells, ", ") + " FROM " + t.Relation
	}
	return strings.Join(selects, " UNION ALL BY NAME "), nil
}
