// Package forecasts loads the forecasts and signals that users bring.
package forecasts

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// Report says what a file changed, and what its set now holds.
type Report struct {
	Set        string `json:"forecast_set"`
	Commit     string `json:"commit,omitzero"`
	HasChanged bool   `json:"has_changed"`
	// Added counts the file's new forecasts, and Blank its places for a probability that were empty.
	Added int `json:"added"`
	Blank int `json:"blank"`
	// The rest describe the whole set. Each forecast is scored, open, late or replaced.
	Questions   int `json:"questions"`
	Forecasters int `json:"forecasters"`
	Scored      int `json:"scored"`
	Open        int `json:"open"`
	Late        int `json:"late"`
	Replaced    int `json:"replaced"`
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

// Import adds a file's forecasts and outcomes to a set: all of them, or with an error none.
func Import(ctx context.Context, db *schema.DB, source table.Source, set string, layout Layout) (Report, error) {
	file, err := open(ctx, db, source)
	if err != nil {
		return Report{}, table.Refused(ctx, err)
	}
	defer file.Close()
	held, err := settle(ctx, db, file, set, layout)
	if err != nil {
		return Report{}, table.Refused(ctx, err)
	}
	return store(ctx, db, source, set, held)
}

// settle checks the file against itself and the set, and gives how many forecasts the set held.
func settle(ctx context.Context, db *schema.DB, file *table.Table, set string, layout Layout) (held int, err error) {
	if err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE held AS SELECT * EXCLUDE (forecast_set) FROM forecast.forecasts WHERE forecast_set = ?", set); err != nil {
		return 0, err
	}
	if held, err = schema.One[int](ctx, db, "SELECT count(*) FROM held"); err != nil {
		return 0, err
	}
	s, err := findColumns(file, layout, held > 0)
	if err != nil {
		return 0, err
	}
	if err := s.stage(ctx, db); err != nil {
		return 0, err
	}
	if err := db.Exec(ctx, sql.Query("forecasts/merge")); err != nil {
		return 0, err
	}
	if err := refuseTwoSpellings(ctx, db, file, "merged", "forecaster"); err != nil {
		return 0, err
	}
	return held, refuseContradictions(ctx, db, file)
}

func open(ctx context.Context, db *schema.DB, source table.Source) (*table.Table, error) {
	file, err := source.Only()
	if err != nil {
		return nil, err
	}
	return table.Open(ctx, db, file.Path, file.Name)
}

type contradiction struct {
	RowNumber, EarlierRow                         int
	QuestionID, Matter, Forecaster, Found, Wanted string
}

func refuseContradictions(ctx context.Context, db *schema.DB, file *table.Table) error {
	exists, err := schema.One[bool](ctx, db, "SELECT EXISTS (FROM questions WHERE is_contradicted) OR EXISTS (FROM revisions WHERE is_contradicted)")
	if err != nil || !exists {
		return err
	}
	c, err := schema.One[contradiction](ctx, db, sql.Query("forecasts/contradiction"))
	if err != nil {
		return err
	}
	earlier, rule := "the set", "a question has one "+c.Matter
	if c.EarlierRow > 0 {
		earlier = file.Place(c.EarlierRow)
	}
	if c.Forecaster != "" {
		rule = fmt.Sprintf("two forecasts by %.80q on one question need different times in forecast_at", c.Forecaster)
	}
	return fmt.Errorf("%s, %s: found %s %.80s for question %.80q, but %s has %.80s: %s", file.Name, file.Place(c.RowNumber), c.Matter, c.Found, c.QuestionID, earlier, c.Wanted, rule)
}

func store(ctx context.Context, db *schema.DB, source table.Source, set string, held int) (report Report, err error) {
	hasChanged := held == 0
	if !hasChanged {
		if hasChanged, err = schema.One[bool](ctx, db, "SELECT EXISTS (FROM settled EXCEPT FROM held)"); err != nil {
			return report, err
		}
	}
	err = db.Transact(ctx, func() error {
		if hasChanged {
			if err := db.Exec(ctx, "DELETE FROM forecast.forecasts WHERE forecast_set = ?", set); err != nil {
				return err
			}
			if err := db.Exec(ctx, "INSERT INTO forecast.forecasts BY NAME SELECT ? AS forecast_set, * FROM settled", set); err != nil {
				return err
			}
		}
		report, err = schema.One[Report](ctx, db, sql.Query("forecasts/report"), set, held)
		report.Set, report.Commit, report.HasChanged = set, source.Commit, hasChanged
		if err == nil && report.Forecasters == 0 {
			err = fmt.Errorf("%s: found no forecasts", source.Name)
		}
		if err != nil || !hasChanged {
			return err
		}
		return db.Log(ctx, "forecast import", fmt.Sprintf("%s (%s) into %s: %d forecasts", source.Name, cmp.Or(source.Commit, "local"), set, report.Added), nil)
	})
	return report, err
}
