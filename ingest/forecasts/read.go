package forecasts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// sheets are the files of one source. Their rows are numbered through, so many apart.
type sheets []*sheet

const rowsApart = 1 << 40

func (all sheets) place(row int) (file, place string) {
	s := all[row/rowsApart]
	return s.Name, s.Place(row % rowsApart)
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

// refuseTwoSpellings keeps a slip of the shift key from making two forecasters or signals of one.
func refuseTwoSpellings(ctx context.Context, db *schema.DB, source, relation, column string) error {
	spellings, err := schema.One[[]string](ctx, db, fmt.Sprintf(
		"SELECT list(name ORDER BY name) FROM (SELECT DISTINCT %s AS name FROM %s) GROUP BY lower(name) HAVING count(*) > 1 ORDER BY ALL LIMIT 1", column, relation))
	if len(spellings) > 0 {
		return fmt.Errorf("%s: found the %ss %.80q and %.80q, which differ only in case; wanted one spelling, or clearly different names", source, column, spellings[0], spellings[1])
	}
	return err
}

func (s *sheet) questionID() string { return table.Joined(s.question, table.Column.Label) }

// isMarked is a condition for a cell that is one of the marks, as a word in any case or as a number.
func isMarked(c table.Column, marks []string) string {
	conditions := []string{"false"}
	for _, mark := range marks {
		conditions = append(conditions, fmt.Sprintf("lower(%s) = lower(%s) OR %s = cell_fraction(%[2]s)", c.Text(), schema.Literal(mark), c.Fraction()))
	}
	return "(" + strings.Join(conditions, " OR ") + ") IS TRUE"
}

// probability is the expression for a cell's probability, NULL where it is missing, and the condition for a cell that is neither.
func (s *sheet) probability(c table.Column) (value, isUnread string) {
	if value = c.Fraction(); s.IsPercent {
		value = c.Percentage()
	}
	isMissing := isMarked(c, s.Missing)
	return fmt.Sprintf("CASE WHEN NOT %s THEN %s END", isMissing, value), fmt.Sprintf("CASE WHEN %s IS NULL THEN %s IS NOT NULL AND NOT %s ELSE false END", value, c.Value(), isMissing)
}

// voidMarks are what forecasting sites and tables of games write for a question that has no answer.
var voidMarks = []string{"ambiguous", "annulled", "cancel", "canceled", "cancelled", "invalid", "tie", "void", "voided"}

// outcomeValue is an expression for 1, 0, or 2 for void, and NULL for anything else.
func (s *sheet) outcomeValue() string {
	return fmt.Sprintf("CASE WHEN %s THEN 2 ELSE coalesce(%s::TINYINT, CASE WHEN lower(%s) IN ('%s') OR %s = 0.5 THEN 2 END) END::TINYINT",
		isMarked(s.outcome, s.Void), s.outcome.Truth(), s.outcome.Text(), strings.Join(voidMarks, "', '"), s.outcome.Fraction())
}

func (s *sheet) isUnreadOutcome() string {
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN %s IS NOT NULL ELSE false END", s.outcomeValue(), s.outcome.Value())
}

// rows is a query with one row per probability, given or not, and per outcome in a file that has only those.
func (s *sheet) rows(ctx context.Context, firstRow int) (string, error) {
	forecastAt, err := s.Time(ctx, s.forecastAt)
	if err != nil {
		return "", err
	}
	resolvedAt, err := s.Time(ctx, s.resolvedAt)
	if err != nil {
		return "", err
	}
	forecaster, cell := "NULL::VARCHAR", "NULL::VARCHAR"
	if s.forecaster.IsFound() {
		forecaster, cell = s.forecaster.Label(), s.probabilities[0].SQL
	} else if s.hasForecasts() {
		var names, cells []string
		for _, column := range s.probabilities {
			names, cells = append(names, schema.Literal(norm.NFC.String(column.Name))), append(cells, column.SQL+"::VARCHAR")
		}
		forecaster, cell = "unnest(["+strings.Join(names, ", ")+"])", "unnest(["+strings.Join(cells, ", ")+"])"
	}
	probability, isUnread := s.probability(table.Column{SQL: "cell"})
	return fmt.Sprintf(sql.Query("forecasts/rows"), probability, isUnread, s.hasForecasts(), firstRow, s.questionID(), forecaster, cell, forecastAt,
		s.outcomeValue(), s.isUnreadOutcome(), resolvedAt, s.resolvedAt.IsDate(), s.group.Label(), s.Relation), nil
}

// stage fills the temporary table incoming, and checks every cell. The view numbered_incoming has the same rows with their row_number, for messages.
func (all sheets) stage(ctx context.Context, db *schema.DB) error {
	var selects []string
	for i, s := range all {
		rows, err := s.rows(ctx, i*rowsApart)
		if err != nil {
			return err
		}
		selects = append(selects, "("+rows+")")
	}
	if err := db.Exec(ctx, sql.Query("forecasts/held_spellings")+";\n"+fmt.Sprintf(sql.Query("forecasts/incoming"), strings.Join(selects, " UNION ALL "))); err != nil {
		return all[0].Explain(err)
	}
	const isFaulty = "is_unread OR question_id IS NULL OR probability NOT BETWEEN 0 AND 1 OR forecaster IS NULL AND probability IS NOT NULL"
	// Finding the row reads the files again, so first see whether there is one.
	hasFault, err := schema.One[bool](ctx, db, "SELECT bool_or("+isFaulty+") FROM incoming")
	if err != nil {
		return err
	}
	if !hasFault {
		return all.refuseOutcomeAsForecaster(ctx, db)
	}
	first, err := schema.One[struct {
		RowNumber  int
		Forecaster string
	}](ctx, db, fmt.Sprintf("SELECT row_number, forecaster FROM numbered_incoming WHERE %s ORDER BY row_number LIMIT 1", isFaulty))
	if err != nil {
		return err
	}
	s := all[first.RowNumber/rowsApart]
	return refuseFirst(ctx, s.Table, s.rules(first.Forecaster))
}

// rules are those that a faulty row of this forecaster may have broken.
func (s *sheet) rules(forecaster string) []rule {
	rules := []rule{
		{s.question[0], s.questionID() + " IS NULL", "the question's id"},
		{s.outcome, s.isUnreadOutcome(), "1 or 0, yes or no, true or false, or nothing while the question is open; if this marks a void question, say so with --void"},
	}
	wanted := "a probability from 0 to 1, or a percentage such as 70%; add --percent for 0 to 100, or --missing if this marks a missing value"
	if s.IsPercent {
		wanted = "a percentage from 0 to 100; if this marks a missing value, say so with --missing"
	}
	for _, column := range s.probabilities {
		value, isUnread := s.probability(column)
		if s.forecaster.IsFound() || norm.NFC.String(column.Name) == forecaster {
			rules = append(rules, rule{column, isUnread + " OR " + value + " NOT BETWEEN 0 AND 1", wanted})
		}
		if s.forecaster.IsFound() {
			rules = append(rules, rule{s.forecaster, s.forecaster.Label() + " IS NULL AND " + value + " IS NOT NULL", "the forecaster's name"})
		}
	}
	return rules
}

// refuseOutcomeAsForecaster keeps --wide from taking a column of outcomes under another name for a forecaster who is always sure.
func (all sheets) refuseOutcomeAsForecaster(ctx context.Context, db *schema.DB) error {
	at := slices.IndexFunc(all, func(s *sheet) bool { return s.IsWide && len(s.Forecasters) == 0 && !s.outcome.IsFound() })
	if at < 0 {
		return nil
	}
	sure, err := schema.One[string](ctx, db, `
		SELECT forecaster FROM incoming GROUP BY forecaster HAVING bool_and(probability IN (0, if(?, 0.01, 1))) ORDER BY ALL LIMIT 1`, all[at].IsPercent)
	if sure != "" {
		return fmt.Errorf("%s: found no column named outcome, and only 0 and 1 in %.80s: name it with --outcome, or list the forecasters with --forecasters", all[at].Name, sure)
	}
	return err
}
