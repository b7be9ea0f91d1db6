package exports

import (
	"context"
	"embed"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

//go:embed day/*.sql tables/*.sql templates
var files embed.FS

// tables are the exported tables, in the order of the dataset card.
var tables = sql.Folder(files, "tables")

func embedded(path string) string {
	data, err := files.ReadFile(path)
	if err != nil {
		panic(err) // callers name constants
	}
	return string(data)
}

// day is the runs of one UTC date.
type day struct {
	Date                         string
	FirstRun, LastRun, RecentRun int
	// Inputs is a hash of all that the day's files depend on.
	Inputs string
	// Capsules and Bytes measure the batches that arrived, as served.
	Capsules, Bytes int64
}

var dayPath = regexp.MustCompile(`^(?:data/.*|api/days)/(\d{4}-\d\d-\d\d)(?:\.parquet$|/)`)

// filesByDay sorts out the files that belong to a day.
func filesByDay(all []manifest.File) map[string][]manifest.File {
	byDay := map[string][]manifest.File{}
	for _, file := range all {
		if strings.HasPrefix(file.Path, "archive/") {
			continue
		}
		if parts := dayPath.FindStringSubmatch(file.Path); parts != nil {
			byDay[parts[1]] = append(byDay[parts[1]], file)
		}
	}
	return byDay
}

// planDays adds tasks for the days that are missing or changed, and for the forced one.
func (w *writer) planDays(ctx context.Context, forced string) error {
	days, err := schema.Rows[day](ctx, w.db, embedded("day/days.sql"))
	if err != nil {
		return err
	}
	if forced != "" && !slices.ContainsFunc(days, func(d day) bool { return d.Date == forced }) {
		return schema.NoRunOn(forced)
	}
	written := filesByDay(w.previous.Files)
	for _, d := range days {
		isOutdated := func(f manifest.File) bool { return f.Inputs != d.Inputs }
		if d.Date != forced && !slices.ContainsFunc(written[d.Date], isOutdated) && w.keep(written[d.Date]...) {
			continue
		}
		w.report.Days = append(w.report.Days, d.Date)
		// Bodies are half of a day's work, and need none of its temporary tables.
		for _, write := range []func(context.Context, *schema.DB, day) error{w.writeFigures, w.writeCapsules} {
			w.plan(d.Capsules >= largeCapsules || d.Bytes > largeBytes, func(ctx context.Context, db *schema.DB) error {
				if err := w.setVariables(ctx, db, d); err != nil {
					return err
				}
				return write(ctx, db, d)
			})
		}
	}
	return nil
}
