package days

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

func (d day) file(table string) manifest.File {
	return manifest.File{Path: manifest.TablePath(table, d.Date), Inputs: d.Inputs}
}

func isCapsules(table sql.File) bool { return table.Name == "capsules" }

// writeFigures writes all of a day but its capsules.
func (w writer) writeFigures(ctx context.Context, db *schema.DB, d day) error {
	if err := db.Exec(ctx, sql.Query("days/prepare")); err != nil {
		return fmt.Errorf("%s: %w", d.Date, err)
	}
	for _, table := range slices.DeleteFunc(sql.Exports(), isCapsules) {
		if err := w.WriteParquet(ctx, db, d.file(table.Name), table.Text, folder.NarrowRows); err != nil {
			return err
		}
	}
	return w.writeDayJSON(ctx, db, d)
}

// writeCapsules sorts a large day in ranges of ids: the engine's own sort needs more memory the more it spills.
func (w writer) writeCapsules(ctx context.Context, db *schema.DB, d day) error {
	tables := sql.Exports()
	table, pieces := tables[slices.IndexFunc(tables, isCapsules)], 1+d.Capsules/folder.LargeCapsules
	choose := func(piece int64) error {
		return db.Exec(ctx, fmt.Sprintf("SET VARIABLE first_prefix = %d::UINTEGER; SET VARIABLE last_prefix = %d::UINTEGER", piece<<32/pieces, (piece+1)<<32/pieces-1))
	}
	if pieces == 1 {
		return cmp.Or(choose(0), w.WriteParquet(ctx, db, d.file(table.Name), table.Text, folder.WideRows))
	}
	var sorted []string
	for piece := range pieces {
		path := w.StagingPath(fmt.Sprint(d.Date, "/", piece))
		defer os.Remove(path)
		sorted = append(sorted, schema.Literal(schema.ExactPath(path)))
		if err := cmp.Or(choose(piece), db.Exec(ctx, folder.CopyToParquet(table.Text, path, folder.WideRows))); err != nil {
			return fmt.Errorf("capsules of %s: %w", d.Date, err)
		}
	}
	return w.WriteParquet(ctx, db, d.file(table.Name), "FROM read_parquet(["+strings.Join(sorted, ", ")+"], hive_partitioning = false)", folder.WideRows)
}

func (w writer) setVariables(ctx context.Context, db *schema.DB, d day) error {
	runs := w.Manifest.Runs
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
