package schema

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"almanac/internal/manifest"
	"almanac/sql"
)

// ViewsPath is where an export holds ExportViews.
const ViewsPath = "views.sql"

// An export's views use these of a warehouse's statements as they are: some before their own, and the rest after.
var (
	sharedFirst = strings.Fields("known_runs status_of")
	sharedLast  = strings.Fields("spells state_changes subjects body_diff capsule_diff known_levels scoreboard_by_day scoreboard_by_hindcast scoreboard_by_kind calibration")
)

// ExportViews is the SQL that gives any DuckDB client a warehouse's views over an export's files.
func ExportViews(m *manifest.Manifest) string {
	return exportViews(m, func(string) bool { return true })
}

// OpenExport gives an engine without a warehouse the views over the export in dir. It never runs the export's own SQL.
// A table that isHeld does not take has no files there, and reading it is an error.
func (db *DB) OpenExport(ctx context.Context, dir string, m *manifest.Manifest, isHeld func(table string) bool) error {
	if m.Format != manifest.Export {
		return fmt.Errorf("found an %s, wanted an export; `almanac restore` makes a warehouse of it", m.Format)
	}
	if err := db.Exec(ctx, "SET VARIABLE export = ?", ExactPath(dir)); err != nil {
		return err
	}
	// A query may call any formula, and the output formats do.
	if err := db.Define(ctx, sql.BuiltIn().Of(sql.Macro), false); err != nil {
		return err
	}
	return db.Exec(ctx, exportViews(m, isHeld))
}

// TablesFor tells which of an export's tables a script may read through those views.
func TablesFor(script string) func(table string) bool {
	readers := map[string][]string{
		"capsules": {"capsule_diff"},
		"scores":   {"scoreboard_by", "calibration", "comparisons", "levels"},
	}
	script = strings.ToLower(script)
	return func(table string) bool {
		isNamed := func(name string) bool { return strings.Contains(script, name) }
		return table == "reactions" || table == "outcomes" || isNamed(table) || slices.ContainsFunc(readers[table], isNamed)
	}
}

func exportViews(m *manifest.Manifest, isHeld func(table string) bool) string {
	own := sql.QueryWithNeeds("portable/views")
	first, last := sql.Views().Named(sharedFirst...), sql.Views().Named(sharedLast...)
	views, needs := slices.Concat(first, sql.Catalog{own}, last), []string{"timeline_id/1"}
	for _, view := range views {
		needs = append(needs, view.Needs...)
	}
	parts := []string{sql.Query("portable/shapes"), insertingRuns(m.Runs)}
	for _, macro := range sql.BuiltIn().WithNeeds(needs...) {
		parts = append(parts, macro.Statement(false)+"\n")
	}
	for _, table := range sql.Exports().Names() {
		rows := fileRows(m, table)
		if !isHeld(table) {
			rows = fmt.Sprintf("FROM shapes.%[1]s RIGHT JOIN (SELECT error('the files of %[1]s were not fetched, since the query does not name them')::DATE AS day) USING (day) WHERE day IS NULL", table)
		}
		parts = append(parts, fmt.Sprintf("CREATE VIEW files.%s AS %s;\n", table, rows))
	}
	for _, view := range views {
		parts = append(parts, view.SQL)
	}
	return strings.Join(parts, "\n")
}

// fileRows is the query for all of a table's files. It lists them, since a web server cannot expand a glob.
func fileRows(m *manifest.Manifest, table string) string {
	files := readingFiles(m, table)
	switch {
	case files == "":
		return "FROM shapes." + table
	case m.FormatVersion > 1:
		return "FROM " + files
	case table != "scoreboard" && table != "state_counts":
		files += " LEFT JOIN (SELECT capsule_id, timeline_id_v1(kind, subject_id, facet) AS timeline_id FROM " + readingFiles(m, "reactions") + " WHERE is_shown) USING (capsule_id)"
	}
	return "FROM shapes." + table + " UNION ALL BY NAME FROM " + files
}

func readingFiles(m *manifest.Manifest, table string) string {
	var dates []string
	for _, file := range m.Under("data/" + table + "/") {
		dates = append(dates, strings.TrimSuffix(path.Base(file.Path), ".parquet"))
	}
	if len(dates) == 0 {
		return ""
	}
	return fmt.Sprintf("read_parquet(files.paths('%s', %s), hive_partitioning = false)", table, literalList(dates))
}

// insertingRuns gives the runs as one text, which the engine reads much faster than thousands of VALUES.
func insertingRuns(runs []manifest.Run) string {
	if len(runs) == 0 {
		return ""
	}
	lines := make([]string, len(runs))
	for i, run := range runs {
		lines[i] = fmt.Sprintf("%d,%s,%s,%s,%d,%d,%s,%s,%s,%d",
			run.ID, run.Cutoff.UTC().Format(time.RFC3339Nano), run.RecordedAt.UTC().Format(time.RFC3339Nano), run.Commitment,
			len(run.Batches), run.Capsules(), strings.Join(run.Predictors, " "), strings.Join(run.Controls, " "), run.DefinitionSet, run.StandInID)
	}
	return fmt.Sprintf(sql.Query("portable/runs"), Literal(strings.Join(lines, "\n")))
}

func literalList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = Literal(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
