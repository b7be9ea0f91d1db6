// Package days writes each day's runs as Parquet and JSON.
package days

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// Writer adds days to an export. Close it once the export is written.
type Writer struct {
	*folder.Writer
	// Tables describes the exported tables, once Plan has run.
	Tables []schema.View

	bounded *schema.DB
	idle    chan *schema.DB
}

// day is the runs of one UTC date.
type day struct {
	Date                         string
	FirstRun, LastRun, RecentRun int
	PreviousCutoff, LastCutoff   time.Time
	// The keys of the capsules that arrived since RecentRun, and since FirstRun, lie within these.
	FirstKey, FirstNewKey, LastKey int64
	HasProbes                      bool
	// RevisesListings is set if the day learned of an index that listed a batch sooner than the days before knew.
	RevisesListings bool
	// Inputs is a hash of all that the day's files depend on.
	Inputs string
	// Capsules and Bytes measure the batches that arrived, as served.
	Capsules, Bytes int64
}

// filesByDay sorts out the files that belong to a day.
func filesByDay(all []manifest.File) map[string][]*manifest.File {
	byDay := map[string][]*manifest.File{}
	for i := range all {
		if date := manifest.DayOf(all[i].Path); date != "" {
			byDay[date] = append(byDay[date], &all[i])
		}
	}
	return byDay
}

// Plan adds tasks for the days that are missing or changed, and for the forced one.
func (w *Writer) Plan(ctx context.Context, export *folder.Writer, forced string) error {
	w.Writer, w.idle = export, make(chan *schema.DB, export.DB.Options.Cores())
	if err := w.open(ctx); err != nil {
		return err
	}
	err := w.atDesk(ctx, stretch{{}}, func(db *schema.DB) (err error) {
		w.Tables, err = describe(ctx, db)
		return err
	})
	if err != nil {
		return err
	}
	// A release that changes a table's columns makes every day outdated, so that no export has files of two shapes.
	var shape strings.Builder
	for _, table := range w.Tables {
		for _, column := range table.Columns {
			fmt.Fprintln(&shape, table.Name, column.Name, column.Type)
		}
	}
	days, err := schema.Rows[day](ctx, w.DB, sql.Query("days/days"), shape.String())
	if err != nil {
		return err
	}
	if forced != "" && !slices.ContainsFunc(days, func(d day) bool { return d.Date == forced }) {
		return schema.NoRunOn(forced)
	}
	written := filesByDay(w.Previous.Files)
	var outdated []day
	var files []manifest.File
	for _, d := range days {
		files = files[:0]
		for _, file := range written[d.Date] {
			files = append(files, *file)
		}
		isOutdated := func(f manifest.File) bool { return f.Inputs != d.Inputs }
		if d.Date != forced && !slices.ContainsFunc(files, isOutdated) && w.Keep(files...) {
			continue
		}
		w.Report.Days, outdated = append(w.Report.Days, d.Date), append(outdated, d)
	}
	for _, s := range stretchesOf(outdated) {
		export.Plan(s.isLarge(), func(ctx context.Context, _ *schema.DB) error {
			return w.atDesk(ctx, s, func(db *schema.DB) error { return w.writeFigures(ctx, db, s) })
		})
		// Bodies can be half of the work, and need none of a desk's tables.
		export.Plan(s.isLarge(), func(ctx context.Context, _ *schema.DB) error {
			return w.bounded.Apart(ctx, func(db *schema.DB) error { return w.writeCapsules(ctx, db, s) })
		})
	}
	return nil
}
