package exports

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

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

// A day resolves predictions from as far back as its first run meets them, and
// closes those that were open at the run before; so it reads the runs that that one met.
const daysQuery = `
	WITH days AS (
		SELECT utc_date_v1(cutoff)::VARCHAR AS date, min(run_id) AS first_run, max(run_id) AS last_run, arg_max(commitment, run_id) AS commitment
		FROM store.runs GROUP BY date
	),
	reach AS (
		SELECT days.*, min(earlier.run_id) AS recent_run
		FROM days
		JOIN store.runs AS previous ON previous.run_id = greatest(first_run - 1, 1)
		JOIN store.runs AS earlier ON last_meeting_v1(earlier.cutoff) >= previous.cutoff
		GROUP BY ALL
	),
	arrivals AS (
		SELECT run_id, sha256(string_agg(item, ' ' ORDER BY item)) AS digest
		FROM (
			SELECT run_id, batch_root || (batch_root IN (FROM store.shown)) AS item FROM store.run_batches
			UNION ALL SELECT run_id, index_sha256 FROM store.run_indexes
			UNION ALL SELECT run_id, capsule_id || epoch_us(probed_at) FROM store.probes WHERE batch_root IN (FROM store.shown)
		)
		GROUP BY run_id
	),
	sizes AS (
		SELECT run_id, sum(n_capsules) AS capsules, sum(size) AS bytes
		FROM store.run_batches JOIN store.batches USING (batch_root) JOIN store.files ON files.sha256 = file_sha256
		GROUP BY run_id
	)
	SELECT date, first_run, last_run, recent_run, left(sha256(concat(commitment, string_agg(digest, '' ORDER BY run_id))), 16) AS inputs,
		sum(capsules) FILTER (run_id >= first_run)::BIGINT AS capsules, sum(bytes) FILTER (run_id >= first_run)::BIGINT AS bytes
	FROM reach
	LEFT JOIN arrivals ON run_id BETWEEN recent_run AND last_run
	LEFT JOIN sizes USING (run_id)
	GROUP BY date, first_run, last_run, recent_run, commitment
	ORDER BY date`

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
	days, err := schema.Rows[day](ctx, w.db, daysQuery)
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

func (d day) file(table string) manifest.File {
	return manifest.File{Path: fmt.Sprintf("data/%s/%s/%s/%s.parquet", table, d.Date[:4], d.Date[5:7], d.Date), Inputs: d.Inputs}
}

func isCapsules(table sql.File) bool { return table.Name == "capsules" }

// writeFigures writes all of a day but its capsules.
func (w *writer) writeFigures(ctx context.Context, db *schema.DB, d day) error {
	if err := db.Exec(ctx, embedded("day/prepare.sql")); err != nil {
		return fmt.Errorf("%s: %w", d.Date, err)
	}
	for _, table := range slices.DeleteFunc(slices.Clone(tables), isCapsules) {
		if err := w.writeParquet(ctx, db, d.file(table.Name), table.Text, narrowRows); err != nil {
			return err
		}
	}
	return w.writeDayJSON(ctx, db, d)
}

// writeCapsules sorts a large day in ranges of ids: the engine's own sort needs more memory the more it spills.
func (w *writer) writeCapsules(ctx context.Context, db *schema.DB, d day) error {
	table, pieces := tables[slices.IndexFunc(tables, isCapsules)], 1+d.Capsules/largeCapsules
	choose := func(piece int64) error {
		return db.Exec(ctx, fmt.Sprintf("SET VARIABLE first_prefix = %d::UINTEGER; SET VARIABLE last_prefix = %d::UINTEGER", piece<<32/pieces, (piece+1)<<32/pieces-1))
	}
	if pieces == 1 {
		return cmp.Or(choose(0), w.writeParquet(ctx, db, d.file(table.Name), table.Text, wideRows))
	}
	var sorted []string
	for piece := range pieces {
		path := w.stagingPath(fmt.Sprint(d.Date, "/", piece))
		defer os.Remove(path)
		sorted = append(sorted, schema.Literal(schema.ExactPath(path)))
		if err := cmp.Or(choose(piece), db.Exec(ctx, copyToParquet(table.Text, path, wideRows))); err != nil {
			return fmt.Errorf("capsules of %s: %w", d.Date, err)
		}
	}
	return w.writeParquet(ctx, db, d.file(table.Name), "FROM read_parquet(["+strings.Join(sorted, ", ")+"], hive_partitioning = false)", wideRows)
}

func (w *writer) setVariables(ctx context.Context, db *schema.DB, d day) error {
	runs := w.manifest.Runs
	var previous time.Time
	if d.FirstRun > 1 {
		previous = runs[d.FirstRun-2].Cutoff
	}
	keys, err := schema.One[struct{ FirstKey, FirstNewKey, LastKey int64 }](ctx, db, `
		SELECT min(first_key) AS first_key, min(first_key) FILTER (run_id >= $2) AS first_new_key, max(first_key + n_capsules) AS last_key
		FROM store.batches JOIN store.run_batches USING (batch_root)
		WHERE run_id BETWEEN $1 AND $3`, d.RecentRun, d.FirstRun, d.LastRun)
	if err != nil {
		return err
	}
	return db.Exec(ctx, fmt.Sprintf(`
		SET VARIABLE day = DATE '%s';
		SET VARIABLE recent_run = %d; SET VARIABLE first_run = %d; SET VARIABLE last_run = %d;
		SET VARIABLE first_key = %d; SET VARIABLE first_new_key = %d; SET VARIABLE last_key = %d;
		SET VARIABLE previous_cutoff = make_timestamptz(%d); SET VARIABLE last_cutoff = make_timestamptz(%d);
		SET VARIABLE predictors = (SELECT list(predictors ORDER BY run_id) FROM store.runs WHERE run_id BETWEEN %[2]d AND %[4]d)`,
		d.Date, d.RecentRun, d.FirstRun, d.LastRun, keys.FirstKey, keys.FirstNewKey, keys.LastKey,
		previous.UnixMicro(), runs[d.LastRun-1].Cutoff.UnixMicro()))
}
