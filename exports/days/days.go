// Package days writes each day's runs as Parquet and JSON.
package days

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// writer adds days to an export.
type writer struct{ *folder.Writer }

// day is the runs of one UTC date.
type day struct {
	Date                         string
	FirstRun, LastRun, RecentRun int
	// Inputs is a hash of all that the day's files depend on.
	Inputs string
	// Capsules and Bytes measure the batches that arrived, as served.
	Capsules, Bytes int64
}

// Path matches the files that belong to a day, and gives its date.
var Path = regexp.MustCompile(`^(?:data/.*|api/days)/(\d{4}-\d\d-\d\d)(?:\.parquet$|/)`)

// filesByDay sorts out the files that belong to a day.
func filesByDay(all []manifest.File) map[string][]manifest.File {
	byDay := map[string][]manifest.File{}
	for _, file := range all {
		if strings.HasPrefix(file.Path, "archive/") {
			continue
		}
		if parts := Path.FindStringSubmatch(file.Path); parts != nil {
			byDay[parts[1]] = append(byDay[parts[1]], file)
		}
	}
	return byDay
}

// Plan adds tasks for the days that are missing or changed, and for the forced one.
func Plan(ctx context.Context, export *folder.Writer, forced string) error {
	w := writer{export}
	days, err := schema.Rows[day](ctx, w.DB, sql.Query("days/days"))
	if err != nil {
		return err
	}
	if forced != "" && !slices.ContainsFunc(days, func(d day) bool { return d.Date == forced }) {
		return schema.NoRunOn(forced)
	}
	written := filesByDay(w.Previous.Files)
	for _, d := range days {
		isOutdated := func(f manifest.File) bool { return f.Inputs != d.Inputs }
		if d.Date != forced && !slices.ContainsFunc(written[d.Date], isOutdated) && w.Keep(written[d.Date]...) {
			continue
		}
		w.Report.Days = append(w.Report.Days, d.Date)
		// Bodies are half of a day's work, and need none of its temporary tables.
		for _, write := range []func(context.Context, *schema.DB, day) error{w.writeFigures, w.writeCapsules} {
			w.Plan(d.Capsules >= folder.LargeCapsules || d.Bytes > folder.LargeBytes, func(ctx context.Context, db *schema.DB) error {
				if err := w.setVariables(ctx, db, d); err != nil {
					return err
				}
				return write(ctx, db, d)
			})
		}
	}
	return nil
}
