package forecasts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// Layout says which columns hold what. An empty name means the usual one.
type Layout struct {
	Question, Forecaster, Probability, Outcome, ForecastAt, ResolvedAt, Group string
	// IsWide means a column of probabilities for each forecaster: those in Forecasters, or else all the rest.
	IsWide      bool
	Forecasters []string
	// Missing are further marks of a missing probability, such as -0.01.
	Missing []string
}

// sheet is a file of forecasts with its columns found.
type sheet struct {
	*table.Table
	Layout
	question, forecaster, outcome, forecastAt, resolvedAt, group table.Column
	// probabilities has one column, unless the layout is wide.
	probabilities []table.Column
}

// findColumns needs no forecasts in a file that only resolves a held set's questions.
func findColumns(file *table.Table, layout Layout, isHeld bool) (s sheet, err error) {
	s = sheet{Table: file, Layout: layout}
	find := func(flag, given, usual string, isNeeded bool) table.Column {
		column, found, failure := file.Find(cmp.Or(given, usual))
		if failure == nil && !found && (isNeeded || given != "") {
			_, failure = file.Require(cmp.Or(given, usual))
			failure = fmt.Errorf("%w; name yours with %s", failure, flag)
		}
		err = cmp.Or(err, failure)
		return column
	}
	s.question = find("--question", layout.Question, "question_id", true)
	s.outcome = find("--outcome", layout.Outcome, "outcome", true)
	s.forecastAt = find("--forecast-at", layout.ForecastAt, "forecast_at", false)
	s.resolvedAt = find("--resolved-at", layout.ResolvedAt, "resolved_at", false)
	s.group = find("--group", layout.Group, "group", false)
	others := slices.DeleteFunc(slices.Clone(file.Columns), func(c table.Column) bool {
		return c.Name == "" || slices.Contains([]table.Column{s.question, s.outcome, s.forecastAt, s.resolvedAt, s.group}, c)
	})
	if !layout.IsWide {
		hasForecasts := !isHeld || len(others) > 0
		s.forecaster = find("--forecaster, or add --wide for a column per forecaster", layout.Forecaster, "forecaster", hasForecasts)
		s.probabilities = []table.Column{find("--probability", layout.Probability, "probability", hasForecasts)}
		return s, err
	}
	names := layout.Forecasters
	if len(names) == 0 {
		for _, column := range others {
			names = append(names, column.Name)
		}
	}
	for _, name := range names {
		s.probabilities = append(s.probabilities, find("--forecasters", name, "", true))
	}
	if len(names) == 0 {
		err = cmp.Or(err, fmt.Errorf("%s: found no column of probabilities", file.Name))
	}
	return s, err
}

// rule is a condition that no row may meet.
type rule struct {
	column            table.Column
	condition, wanted string
}

func refuseFirst(ctx context.Context, file *table.Table, rules []rule) error {
	for _, r := range rules {
		if err := file.Refuse(ctx, r.column, r.condition, r.wanted); err != nil {
			return err
		}
	}
	return nil
}

// label is the expression for an id or a name, in which an accent is the same however it was typed.
func label(c table.Column) string { return "nfc_normalize(" + c.Text() + ")" }

// refuseTwoSpellings keeps a slip of the shift key from making two forecasters or signals of one.
func refuseTwoSpellings(ctx context.Context, db *schema.DB, file *table.Table, relation, column string) error {
	spellings, err := schema.One[[]string](ctx, db, fmt.Sprintf(
		"SELECT list(name ORDER BY name) FROM (SELECT DISTINCT %s AS name FROM %s) GROUP BY lower(name) HAVING count(*) > 1 ORDER BY ALL LIMIT 1", column, relation))
	if len(spellings) > 0 {
		return fmt.Errorf("%s: found the %ss %.80q and %.80q, which differ only in case; wanted one spelling, or clearly different names", file.Name, column, spellings[0], spellings[1])
	}
	return err
}

// probability is the expression for a column's probability, NULL where it is missing, and the condition for a cell that is neither.
func (s sheet) probability(c table.Column) (value, isUnread string) {
	value, isGiven := c.Fraction(), c.Value()+" IS NOT NULL"
	for _, mark := range s.Missing {
		isMark := fmt.Sprintf("(%s = %s OR %s = cell_fraction(%[2]s)) IS TRUE", c.Text(), schema.Literal(mark), c.Fraction())
		value, isGiven = fmt.Sprintf("CASE WHEN NOT %s THEN %s END", isMark, value), isGiven+" AND NOT "+isMark
	}
	return value, fmt.Sprintf("CASE WHEN %s IS NULL THEN %s ELSE false END", value, isGiven)
}

// stage fills the temporary table incoming with one row per probability, given or not, and checks every cell.
// The view numbered_incoming has the same rows with their row_number, for messages.
func (s sheet) stage(ctx context.Context, db *schema.DB) error {
	forecastAt, err := s.Time(ctx, s.forecastAt)
	if err != nil {
		return err
	}
	resolvedAt, err := s.Time(ctx, s.resolvedAt)
	if err != nil {
		return err
	}
	isUnreadOutcome := fmt.Sprintf("CASE WHEN %s IS NULL THEN %s IS NOT NULL ELSE false END", s.outcome.Truth(), s.outcome.Value())
	rules := []rule{
		{s.question, s.question.Text() + " IS NULL", "the question's id"},
		{s.outcome, isUnreadOutcome, "1 or 0, yes or no, true or false, or nothing while the question is open"},
	}
	var names, values, unread []string
	for _, column := range s.probabilities {
		value, isUnread := s.probability(column)
		names, values, unread = append(names, "nfc_normalize("+schema.Literal(column.Name)+")"), append(values, value), append(unread, isUnread)
		rules = append(rules, rule{column, isUnread + " OR " + value + " NOT BETWEEN 0 AND 1",
			"a probability from 0 to 1, or a percentage such as 70%; if this marks a missing value, say so with --missing"})
	}
	each := func(cells []string) string { return "unnest([" + strings.Join(cells, ", ") + "])" }
	forecaster, probability, isUnread := each(names), each(values), each(unread)
	if !s.IsWide {
		forecaster, probability, isUnread = label(s.forecaster), values[0], unread[0]
		rules = append(rules, rule{s.forecaster, forecaster + " IS NULL AND " + probability + " IS NOT NULL", "the forecaster's name"})
	}
	err = db.Exec(ctx, fmt.Sprintf(sql.Query("forecasts/incoming"),
		label(s.question), forecaster, probability, forecastAt, s.outcome.Truth(), resolvedAt, s.resolvedAt.IsDate(),
		label(s.group), isUnread, isUnreadOutcome, s.Relation))
	if err != nil {
		return s.Explain(err)
	}
	// Finding the row takes one thread and a pass for each rule, so first see whether there is one.
	isFaulty, err := schema.One[bool](ctx, db, `
		SELECT bool_or(is_unread OR question_id IS NULL OR probability NOT BETWEEN 0 AND 1 OR forecaster IS NULL AND probability IS NOT NULL) FROM incoming`)
	if err != nil || !isFaulty {
		return err
	}
	return refuseFirst(ctx, s.Table, rules)
}
