package forecasts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/ingest/table"
)

// Layout says which columns hold what. An empty name means the usual one.
type Layout struct {
	table.Options
	// Question may be several names, parted by commas.
	Question, Forecaster, Probability, Outcome, ForecastAt, ResolvedAt, Group string
	// IsWide means a column of probabilities for each forecaster: those in Forecasters, or else all the rest.
	IsWide      bool
	Forecasters []string
	// Missing are further marks of a missing probability, such as -0.01, and Void of a question without an outcome.
	Missing, Void []string
	IsPercent     bool
}

// sheet is a file of forecasts, outcomes or both, with its columns found.
type sheet struct {
	*table.Table
	Layout
	question                                           []table.Column
	forecaster, outcome, forecastAt, resolvedAt, group table.Column
	// probabilities has a column for each forecaster if there is no column of forecasters, and none in a file of outcomes.
	probabilities []table.Column
}

func (s *sheet) hasForecasts() bool { return len(s.probabilities) > 0 }

// others gives the named columns that have no part.
func (s *sheet) others() []table.Column {
	used := slices.Concat(s.question, s.probabilities, []table.Column{s.forecaster, s.outcome, s.forecastAt, s.resolvedAt, s.group})
	return slices.DeleteFunc(slices.Clone(s.Columns), func(c table.Column) bool { return c.Name == "" || c.IsFolder || slices.Contains(used, c) })
}

func (s *sheet) unread() (names []string) {
	for _, column := range s.others() {
		names = append(names, column.Name)
	}
	return names
}

// findColumns needs no forecasts in a file of outcomes, if those may come from elsewhere.
func findColumns(file *table.Table, layout Layout, mayOnlyResolve bool) (s *sheet, err error) {
	s = &sheet{Table: file, Layout: layout}
	find := func(flag, given, usual string, isNeeded bool) table.Column {
		column, found, failure := file.Find(cmp.Or(given, usual))
		if failure == nil && !found && (isNeeded || given != "") {
			_, failure = file.Require(cmp.Or(given, usual))
			failure = fmt.Errorf("%w; name yours with %s", failure, flag)
		}
		err = cmp.Or(err, failure)
		return column
	}
	parts := strings.Split(layout.Question, ",")
	if slices.ContainsFunc(file.Columns, func(c table.Column) bool { return c.Name == layout.Question }) {
		parts = []string{layout.Question}
	}
	for _, part := range parts {
		s.question = append(s.question, find("--question", part, "question_id", true))
	}
	s.outcome = find("--outcome", layout.Outcome, "outcome", false)
	s.forecastAt = find("--forecast-at", layout.ForecastAt, "forecast_at", false)
	s.resolvedAt = find("--resolved-at", layout.ResolvedAt, "resolved_at", false)
	s.group = find("--group", layout.Group, "group", false)
	if layout.IsWide {
		names := layout.Forecasters
		if len(names) == 0 {
			names = s.unread()
		}
		for _, name := range names {
			s.probabilities = append(s.probabilities, find("--forecasters", name, "", true))
		}
		if len(names) == 0 {
			err = cmp.Or(err, fmt.Errorf("%s: found no column of probabilities", file.Name))
		}
		return s, err
	}
	s.forecaster = find("--forecaster", layout.Forecaster, "forecaster", false)
	probability := find("--probability", layout.Probability, "probability", false)
	if !s.forecaster.IsFound() && !probability.IsFound() && s.outcome.IsFound() && mayOnlyResolve {
		return s, err
	}
	s.probabilities = []table.Column{find("--probability, add --wide for a column per forecaster, or import the forecasts before their outcomes", layout.Probability, "probability", true)}
	// With times, the forecasts of several people could pass for one's revisions.
	find("--forecaster, or give one forecaster's column as --forecasters", layout.Forecaster, "forecaster", layout.Probability == "" || s.forecastAt.IsFound())
	return s, err
}
