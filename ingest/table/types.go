package table

import (
	"cmp"
	"context"
	"fmt"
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
	// sqlType is that of its untyped cells, and times how they are written if they are times.
	sqlType string
	times   timeFigures
	// jsonType is that of its JSON values. It is empty if they stay text.
	jsonType string
	whyKept  string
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
}

func (f *field) keep(why string, values ...any) {
	f.sqlType, f.jsonType, f.whyKept = "VARCHAR", "", fmt.Sprintf(why, values...)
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
		f.settleJSON(tables)
	}
	if err := checkFractions(ctx, db, tables, fields); err != nil {
		return err
	}
	for _, f := range fields {
		if err := f.checkIntegers(ctx, db, tables); err != nil {
			return err
		}
	}
	times, err := survey[timeFigures](ctx, db, tables, fields, sql.Query("table/time_figures"), func(f *field) bool { return f.sqlType == "DATE" || f.sqlType == "TIMESTAMPTZ" })
	for _, seen := range times {
		switch f := fields[seen.Place]; {
		case seen.isUnread():
			f.sqlType = "VARCHAR"
		case seen.isAmbiguous():
			f.keep("nothing shows which figure is the day")
		default:
			f.times = seen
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

// settleJSON takes the type that holds the JSON values of every file.
func (f *field) settleJSON(tables []*Table) {
	all := &shape{}
	for _, t := range tables {
		if column := f.columns[t]; column.shape != nil {
			all.merge(column.shape)
		}
	}
	switch name, changed := all.sqlType(); {
	case changed != "" && all.kinds&hasStrings == 0:
		f.keep("%.80s has too many digits", changed)
	case name != "JSON" && name != "VARCHAR":
		f.jsonType = name
	}
}

// typeIn is the type that a file's column has, before the files are joined.
func (f *field) typeIn(c Column) string {
	if c.shape != nil {
		return f.jsonType
	}
	return cmp.Or(c.statedType, f.sqlType)
}

// checkIntegers finds one that would be rounded because another file holds the field as fractions.
func (f *field) checkIntegers(ctx context.Context, db *schema.DB, tables []*Table) error {
	var integers []string
	firstInexact := int64(0)
	for _, t := range tables {
		switch column, has := f.columns[t]; {
		case !has:
		case f.typeIn(column) == "FLOAT":
			firstInexact = 1 << 24
		case f.typeIn(column) == "DOUBLE":
			firstInexact = cmp.Or(firstInexact, 1<<53)
		case strings.HasSuffix(f.typeIn(column), "INT") || strings.HasSuffix(f.typeIn(column), "INTEGER"):
			integers = append(integers, fmt.Sprintf("SELECT try_cast(%s AS HUGEINT) AS n FROM %s", column.SQL, t.Relation))
		}
	}
	if firstInexact == 0 || len(integers) == 0 {
		return nil
	}
	found, err := schema.One[string](ctx, db, "SELECT max(n)::VARCHAR FROM ("+strings.Join(integers, " UNION ALL ")+") WHERE abs(n) >= ?", firstInexact)
	if found != "" {
		f.keep("%s has too many digits", found)
	}
	return err
}
