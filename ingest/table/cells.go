package table

import (
	"context"
	"fmt"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// Text is an expression for the cell as trimmed text, and NULL if it is empty.
func (c Column) Text() string { return "cell_text(" + c.SQL + ")" }

// Value is Text, and NULL too for the marks of a missing value, such as NA.
func (c Column) Value() string { return "cell_value(" + c.SQL + ")" }

// Label is Text for an id or a name, in which an accent or a space is the same however it was typed.
// A whole number that the file holds as a float, as pandas does beside a gap, is that whole number.
func (c Column) Label() string {
	if c.statedType == "DOUBLE" || c.statedType == "FLOAT" || c.shape != nil && c.shape.kinds&^hasIntegers == hasFractions {
		return fmt.Sprintf(`regexp_replace(%s, '\.0$', '')`, c.Value())
	}
	return "cell_label(" + c.SQL + ")"
}

// Joined is an expression for several cells as one text, each as read gives it. A bar parts them, and is
// escaped within them, so that no two rows of cells give one text. It is NULL if all are empty.
func Joined(columns []Column, read func(Column) string) string {
	if len(columns) == 1 {
		return read(columns[0])
	}
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = fmt.Sprintf(`coalesce(replace(replace(%s, '\', '\\'), '|', '\|'), '')`, read(column))
	}
	return fmt.Sprintf("nullif(concat_ws('|', %s), '%s')", strings.Join(cells, ", "), strings.Repeat("|", len(cells)-1))
}

// Fraction is an expression for a number no larger than 1, written as 0.7, 0,7 or 70%; NULL if it is not a number.
func (c Column) Fraction() string { return "cell_fraction(" + c.SQL + ")" }

// Percentage is Fraction for a number from 0 to 100, with or without the sign.
func (c Column) Percentage() string { return "cell_percentage(" + c.SQL + ")" }

// Truth is an expression for 1 or 0, yes or no, true or false; NULL for anything else.
func (c Column) Truth() string { return "cell_truth(" + c.SQL + ")" }

// IsDate is an expression for whether a time was given as a date alone.
func (c Column) IsDate() string { return "cell_is_date(" + c.SQL + ")" }

// Time checks every cell of a column, and gives an expression for it as TIMESTAMPTZ: NULL where it is
// missing, UTC where it names no zone, and midnight for a date alone. Dates such as 01/02/2026 are read
// only if another in the column shows which figure is the day.
func (t *Table) Time(ctx context.Context, c Column) (string, error) {
	if !c.IsFound() {
		return "NULL::TIMESTAMPTZ", nil
	}
	seen, err := schema.One[timeFigures](ctx, t.db, fmt.Sprintf(sql.Query("table/time_figures"), "SELECT 0 AS place, "+c.SQL+" AS cell FROM "+t.Relation))
	expression := fmt.Sprintf("cell_time(%s, %t)", c.Value(), seen.DayFirst)
	switch {
	case err != nil:
		err = t.Explain(err)
	case seen.isUnread():
		err = t.Refuse(ctx, c, c.Value()+" IS NOT NULL AND "+expression+" IS NULL", "a time such as 2026-10-01T08:00:00Z or a date such as 2026-10-01")
	case seen.isAmbiguous():
		err = t.Refuse(ctx, c, fmt.Sprintf("cell_figure(%[1]s, 1) <> cell_figure(%[1]s, 2)", c.Text()), "the year first, as in 2026-10-01: nothing shows which figure is the day")
	case seen.IsISO: // no cell needs looking at again
		expression = "try_cast(" + c.SQL + "::VARCHAR AS TIMESTAMPTZ)"
	}
	return expression, err
}

// timeFigures is what the cells of a column show about how its times are written.
type timeFigures struct {
	Place                                        int
	DayFirst, MonthFirst, TwoWays, Unread, IsISO bool
}

func (f timeFigures) isUnread() bool    { return f.Unread || f.DayFirst && f.MonthFirst }
func (f timeFigures) isAmbiguous() bool { return f.TwoWays && !f.DayFirst && !f.MonthFirst }
