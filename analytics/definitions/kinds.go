package definitions

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

const (
	// A prediction meets capsules for only so many days, so a window that opened later would score nothing.
	maxPeriodDays = 16
	maxWindowDays = 365
)

var (
	kindColumns = []string{"facet", "kind", "period_days", "window_days"}
	kindName    = regexp.MustCompile(`^[^\pC\pZ]+$`)
	memberName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,99}$`)
)

type schedule struct {
	Kind                   string
	Facet                  *string
	PeriodDays, WindowDays *float64
}

// tryKinds requires sound rows, and no kind that another family gives a schedule.
func tryKinds(ctx context.Context, db *schema.DB, catalog sql.Catalog, d sql.Definition) error {
	rows, err := readSchedules(ctx, db, catalog, d)
	if err != nil {
		return err
	}
	owners := map[string]string{}
	for _, other := range catalog.Current().Of(sql.Kinds) {
		if other.Name == d.Name {
			continue
		}
		theirs, err := readSchedules(ctx, db, catalog, other)
		if err != nil {
			return err
		}
		for _, row := range theirs {
			owners[row.Kind] = other.Name
		}
	}
	for i, row := range rows {
		switch err := row.check(); {
		case err != nil:
			return fmt.Errorf("row %d: %w", i+1, err)
		case owners[row.Kind] == d.Name:
			return fmt.Errorf("row %d: found %s twice, wanted one row for each kind", i+1, row.Kind)
		case owners[row.Kind] != "":
			return fmt.Errorf("row %d: %s is defined by %s; to change it, add a later version of that", i+1, row.Kind, owners[row.Kind])
		}
		owners[row.Kind] = d.Name
	}
	return nil
}

func readSchedules(ctx context.Context, db *schema.DB, catalog sql.Catalog, d sql.Definition) ([]schedule, error) {
	if err := define(ctx, db, catalog, catalog.WithNeeds(d.Name)...); err != nil {
		return nil, err
	}
	columns, err := schema.Rows[string](ctx, db, "SELECT lower(column_name) FROM (DESCRIBE FROM "+d.Identifier()+"())")
	if err != nil {
		return nil, withoutQuery(err)
	}
	if !slices.Equal(slices.Sorted(slices.Values(columns)), kindColumns) {
		return nil, fmt.Errorf("found the columns %s, wanted kind, facet, period_days and window_days", strings.Join(columns, ", "))
	}
	rows, err := schema.Rows[schedule](ctx, db, `
		SELECT kind::VARCHAR AS kind, facet::VARCHAR AS facet, period_days::DOUBLE AS period_days, window_days::DOUBLE AS window_days
		FROM `+d.Identifier()+"()")
	return rows, withoutQuery(err)
}

func (s schedule) check() error {
	isWhole := func(days, least, most float64) bool { return days >= least && days <= most && days == math.Trunc(days) }
	switch {
	case !kindName.MatchString(s.Kind) || len(s.Kind) > 200:
		return fmt.Errorf("found the kind %q, wanted a name without spaces, such as measurement.tool_drift", s.Kind)
	case s.Facet != nil && !memberName.MatchString(*s.Facet):
		return fmt.Errorf("found the facet %q, wanted NULL or the plain name of a member of the claim, such as dimension", *s.Facet)
	case (s.PeriodDays == nil) != (s.WindowDays == nil):
		return fmt.Errorf("found only one of period_days and window_days for %s, wanted both or neither", s.Kind)
	case s.PeriodDays == nil:
		return nil
	case !isWhole(*s.PeriodDays, 0, maxPeriodDays):
		return fmt.Errorf("found period_days %v, wanted a whole number from 0 to %d: no prediction is scored later than that", *s.PeriodDays, maxPeriodDays)
	case !isWhole(*s.WindowDays, 1, maxWindowDays):
		return fmt.Errorf("found window_days %v, wanted a whole number from 1 to %d", *s.WindowDays, maxWindowDays)
	}
	return nil
}
