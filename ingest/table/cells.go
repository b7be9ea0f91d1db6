package table

import (
	"context"
	"fmt"

	"almanac/schema"
	"almanac/sql"
)

// Fraction is an expression for a number no larger than 1, written as 0.7, 0,7 or 70%; NULL if it is not a number.
func (c Column) Fraction() string { return "cell_fraction(" + c.SQL + ")" }

// Truth is an expression for 1 or 0, yes or no, true or false; NULL for anything else.
func (c Column) Truth() string { return "cell_truth(" + c.SQL + ")" }

// IsDate is an expression for whether a time was given as a date alone.
func (c Column) IsDate() string { return "NOT contains(" + c.SQL + "::VARCHAR, ':')" }

// Time checks every cell of a column, and gives an expression for it as TIMESTAMPTZ: NULL where it is
// missing, UTC where it names no zone, and midnight for a date alone. Dates such as 01/02/2026 are read
// only if another in the column shows which figure is the day.
func (t *Table) Time(ctx context.Context, c Column) (string, error) {
	if c.SQL == absent {
		return "NULL::TIMESTAMPTZ", nil
	}
	seen, err := schema.One[struct{ DayFirst, MonthFirst, TwoWays, Unread bool }](ctx, t.db, fmt.Sprintf(sql.Query("table/time_figures"), c.Value(), t.Relation))
	expression := fmt.Sprintf("cell_time(%s, %t)", c.Value(), seen.DayFirst)
	switch {
	case err != nil:
		err = t.Explain(err)
	case seen.Unread || seen.DayFirst && seen.MonthFirst:
		err = t.Refuse(ctx, c, c.Value()+" IS NOT NULL AND "+expression+" IS NULL", "a time such as 2026-10-01T08:00:00Z or a date such as 2026-10-01")
	case seen.TwoWays && !seen.DayFirst && !seen.MonthFirst:
		err = t.Refuse(ctx, c, fmt.Sprintf("cell_figure(%[1]s, 1) <> cell_figure(%[1]s, 2)", c.Text()), "the year first, as in 2026-10-01: nothing shows which figure is the day")
	}
	return expression, err
}
