// Package forecasts loads the forecasts and signals that users bring.
package forecasts

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// Request says how to read a source, and into which set.
type Request struct {
	Layout
	Set string
	// Replaces lets the source overrule the set: its forecasts take the place of all that are held,
	// and its outcomes, times of resolution and groups that of those of the questions that it names.
	Replaces bool
}

// Report says what a source changed, and what its set now holds.
type Report struct {
	Set    string `json:"forecast_set"`
	Commit string `json:"commit,omitzero"`
	// Readings has one for each file of delimited text or workbook.
	Readings []table.Reading `json:"readings"`
	// Unread names the columns that were not used.
	Unread []string `json:"unread_columns"`
	Changes
	// Blank counts the places for a probability that were empty.
	Blank int `json:"blank"`
	// Unmatched counts the outcomes of questions that nobody has forecast, which are not stored.
	Unmatched      int    `json:"unmatched_outcomes"`
	FirstUnmatched string `json:"first_unmatched,omitzero"`
	// The rest describe the whole set. Each forecast is scored, open, void, late or replaced.
	Questions     int `json:"questions"`
	VoidQuestions int `json:"void_questions"`
	Forecasters   int `json:"forecasters"`
	Scored        int `json:"scored"`
	Open          int `json:"open"`
	Void          int `json:"void"`
	Late          int `json:"late"`
	Replaced      int `json:"replaced"`
}

// Changes counts the forecasts that came and went, and the held questions whose outcome is new or other.
type Changes struct {
	HasChanged bool `json:"has_changed"`
	Added      int  `json:"added"`
	Removed    int  `json:"removed"`
	Resolved   int  `json:"resolved"`
}

var setName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.-]*$`)

// CheckName requires a name that an imported set may take.
func CheckName(set string) error {
	if strings.EqualFold(set, "capsules") {
		return fmt.Errorf("the set %s is the warehouse's own predictions; choose another name", set)
	}
	if !setName.MatchString(set) || utf8.RuneCountInString(set) > 63 {
		return fmt.Errorf("found the set name %q, wanted up to 63 letters, digits, spaces, dots, hyphens and underscores", set)
	}
	return nil
}

// Import adds a source's forecasts and outcomes to a set: all of them, or with an error none.
func Import(ctx context.Context, db *schema.DB, source table.Source, r Request) (Report, error) {
	if err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE held AS SELECT * EXCLUDE (forecast_set) FROM forecast.forecasts WHERE forecast_set = ?", r.Set); err != nil {
		return Report{}, err
	}
	isHeld, err := schema.One[bool](ctx, db, "SELECT EXISTS (FROM held)")
	if err != nil {
		return Report{}, err
	}
	var all sheets
	for _, file := range source.Files {
		t, err := r.Open(ctx, db, file.Path, file.Name)
		if err != nil {
			return Report{}, table.Refused(ctx, err)
		}
		defer t.Close()
		s, err := findColumns(t, r.Layout, isHeld || len(source.Files) > 1)
		if err != nil {
			return Report{}, table.Refused(ctx, err)
		}
		all = append(all, s)
	}
	if err := all.settle(ctx, db, source.Name, r.Replaces); err != nil {
		return Report{}, table.Refused(ctx, err)
	}
	report, err := store(ctx, db, source, r.Set, isHeld)
	for _, s := range all {
		if report.Unread = append(report.Unread, s.unread()...); s.IsText() {
			report.Readings = append(report.Readings, s.Reading)
		}
	}
	slices.Sort(report.Unread)
	report.Unread = slices.Compact(report.Unread)
	return report, err
}

// settle checks the files against each other and the set, and leaves what the set should hold in the view settled.
func (all sheets) settle(ctx context.Context, db *schema.DB, name string, replaces bool) error {
	if err := all.stage(ctx, db); err != nil {
		return err
	}
	overrules := func(has func(*sheet) bool) bool { return replaces && slices.ContainsFunc(all, has) }
	err := db.Exec(ctx, sql.Query("forecasts/kept"),
		overrules((*sheet).hasForecasts),
		overrules(func(s *sheet) bool { return s.outcome.IsFound() }),
		overrules(func(s *sheet) bool { return s.resolvedAt.IsFound() }),
		overrules(func(s *sheet) bool { return s.group.IsFound() }))
	if err != nil {
		return err
	}
	if err := db.Exec(ctx, sql.Query("forecasts/merge")); err != nil {
		return err
	}
	if err := refuseTwoSpellings(ctx, db, name, "merged", "forecaster"); err != nil {
		return err
	}
	return all.refuseContradictions(ctx, db)
}

type contradiction struct {
	RowNumber, EarlierRow                         int
	QuestionID, Matter, Forecaster, Found, Wanted string
}

func (all sheets) refuseContradictions(ctx context.Context, db *schema.DB) error {
	exists, err := schema.One[bool](ctx, db, "SELECT EXISTS (FROM questions WHERE is_contradicted) OR EXISTS (FROM revisions WHERE is_contradicted)")
	if err != nil || !exists {
		return err
	}
	c, err := schema.One[contradiction](ctx, db, sql.Query("forecasts/contradiction"))
	if err != nil {
		return err
	}
	file, place := all.place(c.RowNumber)
	earlier, rule := "the set", "a question has one "+c.Matter
	if c.Forecaster != "" {
		rule = fmt.Sprintf("two forecasts by %.80q on one question need different times in forecast_at", c.Forecaster)
	}
	if c.EarlierRow == 0 {
		rule += "; --replace corrects the set"
	} else if other, otherPlace := all.place(c.EarlierRow); other == file {
		earlier = otherPlace
	} else {
		earlier = other + ", " + otherPlace
	}
	return fmt.Errorf("%s, %s: found %s %.80s for question %.80q, but %s has %.80s: %s", file, place, c.Matter, c.Found, c.QuestionID, earlier, c.Wanted, rule)
}

func store(ctx context.Context, db *schema.DB, source table.Source, set string, isHeld bool) (report Report, err error) {
	changes := Changes{HasChanged: true}
	if isHeld {
		if changes, err = schema.One[Changes](ctx, db, sql.Query("forecasts/changes")); err != nil {
			return report, err
		}
	}
	err = db.Transact(ctx, func() error {
		if changes.HasChanged {
			if err := db.Exec(ctx, "DELETE FROM forecast.forecasts WHERE forecast_set = ?", set); err != nil {
				return err
			}
			if err := db.Exec(ctx, "INSERT INTO forecast.forecasts BY NAME SELECT ? AS forecast_set, * FROM settled", set); err != nil {
				return err
			}
		}
		report, err = schema.One[Report](ctx, db, sql.Query("forecasts/report"), set)
		if !isHeld {
			changes.Added = report.Scored + report.Open + report.Void + report.Late + report.Replaced
		}
		report.Set, report.Commit, report.Changes = set, source.Commit, changes
		if err == nil && report.Forecasters == 0 {
			err = fmt.Errorf("%s: found no forecasts", source.Name)
		}
		if err != nil || !changes.HasChanged {
			return err
		}
		return db.Log(ctx, "forecast import", fmt.Sprintf("%s (%s) into %s: %d forecasts, %d removed", source.Name, cmp.Or(source.Commit, "local"), set, changes.Added, changes.Removed), nil)
	})
	return report, err
}
