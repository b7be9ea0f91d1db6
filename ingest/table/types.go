package table

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// Kept is a column that looks like numbers or times, but stays text since a type would change it.
type Kept struct {
	Column string `json:"column"`
	Why    string `json:"why"`
}

// field is the columns of one name in all the files, and the type that they share.
type field struct {
	name string
	// columns is by file, and lacks those without such a column.
	columns map[*Table]Column
	// looks holds what its untyped cells look like, for each file that has any.
	looks []looks
	// read gives an untyped column's expression. Nil leaves it as text.
	read    func(Column) string
	sqlType string
	whyKept string
	// choice is the user's type.
	choice string
}

// looks is a row of the query table/looks.
type looks struct {
	Place                             int
	Fits                              string
	HasCommas                         bool
	Padded, Long, Code, Grouped, Fine string
}

// gather matches the files' columns by name. Those that have no name, or that of an earlier one, are named by their place.
func gather(tables []*Table) (fields []*field) {
	byName := map[string]*field{}
	for _, t := range tables {
		taken := map[string]bool{}
		for i, column := range t.Columns {
			name := cmp.Or(column.Name, column.SQL)
			for taken[strings.ToLower(name)] {
				name += fmt.Sprintf("_%d", i+1)
			}
			lower := strings.ToLower(name)
			if taken[lower] = true; byName[lower] == nil {
				byName[lower] = &field{name: name, columns: map[*Table]Column{}}
				fields = append(fields, byName[lower])
			}
			byName[lower].columns[t] = column
		}
	}
	return fields
}

// survey runs a query over the untyped cells of the fields that are wanted: as rows of file, place and cell, so
// that its plan does not grow with the number of columns.
func survey[T any](ctx context.Context, db *schema.DB, tables []*Table, fields []*field, query string, isWanted func(*field) bool) ([]T, error) {
	var selects []string
	for file, t := range tables {
		var places, cells []string
		for place, f := range fields {
			if column, has := f.columns[t]; has && column.isUntyped() && isWanted(f) {
				places, cells = append(places, fmt.Sprint(place)), append(cells, column.SQL)
			}
		}
		if len(cells) > 0 {
			selects = append(selects, fmt.Sprintf("SELECT %d AS file, %t AS is_semicolons, unnest([%s]) AS place, unnest([%s]) AS cell FROM %s",
				file, t.isSemicolons, strings.Join(places, ", "), strings.Join(cells, ", "), t.Relation))
		}
	}
	if len(selects) == 0 {
		return nil, nil
	}
	return schema.Rows[T](ctx, db, strings.Replace(query, "%s", strings.Join(selects, " UNION ALL "), 1))
}

// widerTypes lists, for the type that fits one file's cells, the others that do.
var widerTypes = map[string]string{"BIGINT": "DOUBLE", "DATE": "TIMESTAMPTZ"}

// settle takes the type that the cells of every file look like.
func (f *field) settle() {
	for i, seen := range f.looks {
		switch {
		case i == 0 || widerTypes[f.sqlType] == seen.Fits:
			f.sqlType = seen.Fits
		case seen.Fits != f.sqlType && widerTypes[seen.Fits] != f.sqlType:
			f.sqlType = "VARCHAR"
		}
	}
	for _, seen := range f.looks {
		switch {
		case f.sqlType == "VARCHAR":
		case seen.Padded != "":
			f.keep("%s would lose its leading zero", seen.Padded)
		case seen.Long != "":
			f.keep("%s has too many digits", seen.Long)
		case seen.Code != "":
			f.keep("%s may be a code", seen.Code)
		case seen.Grouped != "":
			f.keep("%s may be a thousand or more", seen.Grouped)
		case seen.Fine != "":
			f.keep("%s is finer than a microsecond", seen.Fine)
		}
	}
	f.read = map[string]func(Column) string{
		"BOOLEAN": func(c Column) string { return "try_cast(" + c.SQL + " AS BOOLEAN)" },
		"BIGINT":  func(c Column) string { return "cell_number(" + c.SQL + ")::BIGINT" },
		"DOUBLE":  func(c Column) string { return "cell_number(" + c.SQL + ")::DOUBLE" },
	}[f.sqlType]
}

func (f *field) keep(why string, values ...any) {
	f.sqlType, f.read, f.whyKept = "VARCHAR", nil, fmt.Sprintf(why, values...)
}

// findTypes gives each field of untyped cells the type that loses no digit and merges no two values, if there is one.
func findTypes(ctx context.Context, db *schema.DB, tables []*Table, fields []*field) error {
	seen, err := survey[looks](ctx, db, tables, fields, sql.Query("table/looks"), func(*field) bool { return true })
	if err != nil {
		return err
	}
	for _, row := range seen {
		fields[row.Place].looks = append(fields[row.Place].looks, row)
	}
	for _, f := range fields {
		f.settle()
	}
	if err := checkFractions(ctx, db, tables, fields); err != nil {
		return err
	}
	times, err := survey[timeFigures](ctx, db, tables, fields, sql.Query("table/time_figures"), func(f *field) bool { return f.sqlType == "DATE" || f.sqlType == "TIMESTAMPTZ" })
	for _, seen := range times {
		switch f := fields[seen.Place]; {
		case seen.isUnread():
			f.sqlType = "VARCHAR"
		case seen.isAmbiguous():
			f.keep("nothing shows which figure is the day")
		case seen.IsISO:
			f.read = func(c Column) string { return fmt.Sprintf("try_cast(%s AS %s)", c.SQL, f.sqlType) }
		default:
			f.read = func(c Column) string {
				return fmt.Sprintf("cell_time(%s, %t)::%s", c.Value(), seen.DayFirst, f.sqlType)
			}
		}
	}
	return err
}

func checkFractions(ctx context.Context, db *schema.DB, tables []*Table, fields []*field) error {
	inexact, err := db.RegisterText("inexact", 1, func() func([]string) string {
		return func(in []string) string {
			if fitsDouble(in[0]) {
				return ""
			}
			return strings.Clone(in[0])
		}
	})
	if err != nil {
		return err
	}
	losses, err := survey[struct {
		Place                         int
		Inexact, Zero, Merges, Merged string
	}](ctx, db, tables, fields, strings.ReplaceAll(sql.Query("table/fraction_losses"), "$inexact", inexact), func(f *field) bool { return f.sqlType == "DOUBLE" })
	for _, loss := range losses {
		switch f := fields[loss.Place]; {
		case loss.Inexact != "":
			f.keep("%s has too many digits", loss.Inexact)
		case loss.Merges != "":
			f.keep("%s and %s would become one", loss.Merges, loss.Merged)
		case loss.Zero != "":
			f.keep("%s would lose its last zero", loss.Zero)
		}
	}
	return err
}

// jsonType is the type of the field's JSON values in all files. It is empty if they stay text.
func (f *field) jsonType(tables []*Table) string {
	all := &shape{}
	for _, t := range tables {
		if column := f.columns[t]; column.shape != nil {
			all.merge(column.shape)
		}
	}
	name, changed := all.sqlType()
	if changed != "" && all.kinds&hasStrings == 0 {
		f.whyKept = fmt.Sprintf("%.80s has too many digits", changed)
	}
	if changed != "" || name == "JSON" || name == "VARCHAR" {
		return ""
	}
	return name
}

// expression is empty for a spreadsheet's spare column.
func (f *field) expression(c Column, jsonType string) string {
	switch {
	case c.isUntyped() && c.Name == "" && len(f.looks) == 0:
		return ""
	case c.isUntyped() && f.read != nil:
		return f.read(c)
	case c.shape != nil && strings.ContainsAny(jsonType, "(["): // a cast would require every key
		structure, _ := json.Marshal(jsonType) // text always has a JSON form
		return fmt.Sprintf("json_transform(%s, %s)", c.SQL, schema.Literal(string(structure)))
	case c.shape != nil && jsonType != "":
		return c.SQL + "::" + jsonType
	}
	return c.SQL
}

// typedQuery selects the rows of all tables, matching columns by name.
func typedQuery(ctx context.Context, db *schema.DB, tables []*Table, choices []TypeChoice) (query string, kept []Kept, err error) {
	fields := gather(tables)
	if err := choose(fields, choices); err != nil {
		return "", nil, err
	}
	if err := findTypes(ctx, db, tables, fields); err != nil {
		return "", nil, err
	}
	cells := map[*Table][]string{}
	for _, f := range fields {
		jsonType := f.jsonType(tables)
		for _, t := range tables {
			column, has := f.columns[t]
			if !has {
				continue
			}
			cell := f.expression(column, jsonType)
			if f.choice != "" {
				if cell, err = t.asChosen(ctx, column, f); err != nil {
					return "", nil, err
				}
			}
			if cell != "" {
				cells[t] = append(cells[t], cell+" AS "+schema.Identifier(f.name))
			}
		}
		if f.whyKept != "" && f.choice == "" {
			kept = append(kept, Kept{f.name, f.whyKept})
		}
	}
	var selects []string
	for _, t := range slices.DeleteFunc(slices.Clone(tables), func(t *Table) bool { return len(cells[t]) == 0 }) {
		selects = append(selects, "SELECT "+strings.Join(cells[t], ", ")+" FROM "+t.Relation)
	}
	return strings.Join(selects, " UNION ALL BY NAME "), kept, nil
}
