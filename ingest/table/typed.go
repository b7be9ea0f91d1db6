package table

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"almanac/schema"
)

// typedQuery selects the rows of all tables, matching columns by name.
func typedQuery(ctx context.Context, db *schema.DB, tables []*Table, choices []TypeChoice) (query string, kept []Kept, err error) {
	fields := gather(tables)
	if err := choose(fields, choices); err != nil {
		return "", nil, err
	}
	if err := findTypes(ctx, db, tables, fields); err != nil {
		return "", nil, err
	}
	for _, f := range fields {
		if f.whyKept != "" && f.choice == "" {
			kept = append(kept, Kept{f.name, f.whyKept})
		}
	}
	selects := make([]string, len(tables))
	for i, t := range tables {
		if selects[i], err = t.typedRows(ctx, fields); err != nil {
			return "", nil, err
		}
	}
	return strings.Join(selects, " UNION ALL BY NAME "), kept, nil
}

func (t *Table) typedRows(ctx context.Context, fields []*field) (query string, err error) {
	var cells, times, areDayFirst []string
	for _, f := range fields {
		c, has := f.columns[t]
		if !has || c.isUntyped() && c.Name == "" && len(f.looks) == 0 { // a spreadsheet's spare column
			continue
		}
		cell := c.SQL
		switch name := f.typeIn(c); {
		case f.choice != "":
			if cell, err = t.asChosen(ctx, c, f); err != nil {
				return "", err
			}
		case f.whyKept != "":
			cell += "::VARCHAR"
		case c.statedType != "" || name == "" || name == "VARCHAR":
		case c.shape != nil && strings.ContainsAny(name, "(["): // a cast would require every key
			structure, _ := json.Marshal(name) // text always has a JSON form
			cell = fmt.Sprintf("json_transform(%s, %s)", cell, schema.Literal(string(structure)))
		case c.shape != nil:
			cell += "::" + name
		case name == "BOOLEAN" || f.times.IsISO:
			cell = fmt.Sprintf("try_cast(%s AS %s)", cell, name)
		case name == "BIGINT" || name == "DOUBLE":
			cell = fmt.Sprintf("cell_number(%s)::%s", cell, name)
		default:
			times, areDayFirst = append(times, cell), append(areDayFirst, fmt.Sprint(f.times.DayFirst))
			cell = fmt.Sprintf("times[%d]::%s", len(times), name)
		}
		cells = append(cells, cell+" AS "+schema.Identifier(f.name))
	}
	rows := t.Relation
	if len(times) > 0 { // cell_time is long, so it is planned once for all columns
		rows = fmt.Sprintf("(SELECT *, list_transform(list_zip([%s], [%s]), lambda pair: cell_time(cell_value(pair[1]), pair[2])) AS times FROM %s)",
			strings.Join(times, ", "), strings.Join(areDayFirst, ", "), rows)
	}
	return "SELECT " + strings.Join(cells, ", ") + " FROM " + rows, nil
}
