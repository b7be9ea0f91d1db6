// Package evidence imports the items that the trust index is computed from.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"almanac/ingest/table"
	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// Vocabulary is the names that a coefficient set lists. Evidence is never
// deleted, so a mistyped name must be stopped before it is stored.
type Vocabulary struct {
	Set                      string
	Families, Sources, Tiers []string
}

// Report says what a file held.
type Report struct {
	File    string        `json:"file"`
	Reading table.Reading `json:"reading,omitzero"`
	// ImportID is 0 if nothing was new.
	ImportID int `json:"import_id,omitzero"`
	Rows     int `json:"rows"`
	New      int `json:"new"`
	// Repeats are rows equal to an item that is held, or to an earlier row.
	Repeats  int `json:"repeats"`
	Subjects int `json:"subjects"`
	// Future counts the rows dated after the import.
	Future int `json:"future"`
	// Alike are pairs of subjects, kept apart, that may be two spellings of one.
	Alike [][2]string `json:"alike"`
}

// Import stores the items of a file that are not held yet: all of them, or none.
func Import(ctx context.Context, warehouse *schema.DB, path string, options table.Options, known Vocabulary) (report Report, err error) {
	if _, err := os.Stat(path); err != nil {
		return report, err
	}
	err = warehouse.Apart(ctx, func(db *schema.DB) (err error) {
		if report, err = stage(ctx, db, path, options, known); err != nil {
			return table.Refused(ctx, err)
		}
		return db.Transact(ctx, func() error { return store(ctx, db, &report) })
	})
	if err != nil {
		return Report{}, errors.Join(err, warehouse.Log(ctx, "trust import", "", err))
	}
	return report, nil
}

const maxSubject = 1000

// stage checks the file, and leaves its rows in the temporary table offered.
func stage(ctx context.Context, db *schema.DB, path string, options table.Options, known Vocabulary) (report Report, err error) {
	t, err := options.Open(ctx, db, path, path)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	columns := map[string]table.Column{}
	for _, name := range []string{"subject", "family", "source", "tier", "observed_at"} {
		if columns[name], err = t.Require(name); err != nil {
			return report, err
		}
	}
	observedAt, err := t.Time(ctx, columns["observed_at"])
	if err != nil {
		return report, err
	}
	err = db.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE offered AS SELECT row_number, %s AS subject, %s AS family, %s AS source, %s AS tier, %s AS observed_at FROM %s",
		columns["subject"].Label(), columns["family"].Text(), columns["source"].Text(), columns["tier"].Text(), observedAt, t.Relation))
	if err != nil {
		return report, t.Explain(err)
	}
	if err := refuseFirstMistake(ctx, db, t, columns, known); err != nil {
		return report, err
	}
	report, err = schema.One[Report](ctx, db,
		"SELECT count(*) AS rows, count(DISTINCT subject) AS subjects, count(*) FILTER (observed_at > ?) AS future FROM offered", db.Options.Clock())
	if err == nil && report.Rows == 0 {
		err = fmt.Errorf("%s: found a header and no rows", path)
	}
	report.File, report.Reading = path, t.Reading
	return report, err
}

func refuseFirstMistake(ctx context.Context, db *schema.DB, t *table.Table, columns map[string]table.Column, known Vocabulary) error {
	first, err := schema.One[struct {
		RowNumber int
		Mistake   string
	}](ctx, db, sql.Query("evidence/first_mistake"), maxSubject, known.Families, known.Sources, known.Tiers)
	if err != nil || first.RowNumber == 0 {
		return err
	}
	oneOf := func(names []string) string {
		return fmt.Sprintf("one that the coefficient set %s lists: %s", known.Set, strings.Join(names, ", "))
	}
	wanted := map[string]string{
		"subject":     fmt.Sprintf("a name of up to %d characters, on one line", maxSubject),
		"family":      oneOf(known.Families),
		"source":      oneOf(known.Sources),
		"tier":        oneOf(known.Tiers),
		"observed_at": "a time from 1900 to 2199, such as 2026-10-01T08:00:00Z",
	}
	return t.Refuse(ctx, columns[first.Mistake], fmt.Sprintf("row_number = %d", first.RowNumber), wanted[first.Mistake])
}

func store(ctx context.Context, db *schema.DB, report *Report) error {
	id, err := schema.One[int](ctx, db, "SELECT coalesce(max(import_id), 0) + 1 FROM trust.imports")
	if err != nil {
		return err
	}
	report.New, err = schema.One[int](ctx, db, sql.Query("evidence/store"), id)
	report.Repeats = report.Rows - report.New
	if err != nil || report.New == 0 {
		return err
	}
	report.ImportID = id
	if report.Alike, err = alike(ctx, db, id); err != nil {
		return err
	}
	file := strings.ToValidUTF8(filepath.Base(report.File), "\ufffd")
	if err := db.Append("trust.imports", []schema.Row{{id, file, db.Options.Clock()}}); err != nil {
		return err
	}
	return db.Log(ctx, "trust import", file+": "+text.Count(report.New, "new item"), nil)
}

// alike pairs each subject that is new in an import with an earlier one that differs only in case, width or a final full stop.
func alike(ctx context.Context, db *schema.DB, importID int) (pairs [][2]string, err error) {
	type subject struct {
		Subject string
		IsNew   bool
	}
	seen := map[string]string{}
	err = schema.Each(ctx, db, "SELECT subject, min(import_id) = ? AS is_new FROM trust.evidence GROUP BY subject ORDER BY is_new, subject", []any{importID},
		func(s subject) error {
			key := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(s.Subject)), ".")
			if other, found := seen[key]; found && s.IsNew {
				pairs = append(pairs, [2]string{other, s.Subject})
			}
			seen[key] = s.Subject
			return nil
		})
	return pairs, err
}
