package reproduce

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"almanac/analytics/run"
	"almanac/internal/group"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// capsulesAtOnce bounds the predictions that are held as lists.
const capsulesAtOnce = 200_000

// FillWarehouse gives an ephemeral warehouse the frozen rows that an export's Parquet files tell of, and sums
// them up as runs do. The queries that gave the export its figures then give them again.
func FillWarehouse(ctx context.Context, db *schema.DB, dir string, m *manifest.Manifest) error {
	if err := db.InstallViews(ctx); err != nil {
		return err
	}
	if err := db.Apart(ctx, func(db *schema.DB) error { return loadFrozen(ctx, db, dir, m) }); err != nil {
		return err
	}
	for _, file := range m.Under("archive/tables/") {
		if file.Table != "store.probes" {
			continue
		}
		err := db.Exec(ctx, "INSERT INTO store.probes BY NAME FROM read_parquet(?, hive_partitioning = false)", schema.ExactPath(filepath.Join(dir, file.Path)))
		if err != nil {
			return err
		}
	}
	return run.FillScoreRollups(ctx, db, m.Runs)
}

func loadFrozen(ctx context.Context, db *schema.DB, dir string, m *manifest.Manifest) error {
	err := db.Exec(ctx, "USE memory; CREATE TEMP TABLE arrivals (run_id INTEGER, batch_root VARCHAR, published_at TIMESTAMPTZ, n_capsules BIGINT, is_shown BOOLEAN)")
	if err != nil {
		return err
	}
	var arrivals []schema.Row
	for _, r := range m.Runs {
		for _, batch := range r.Batches {
			arrivals = append(arrivals, schema.Row{r.ID, batch.Root, batch.PublishedAt, batch.Capsules, !slices.Contains(m.WithheldBatches, batch.Root)})
		}
	}
	if err := db.Append("temp.arrivals", arrivals); err != nil {
		return err
	}
	if err := db.OpenExport(ctx, dir, m, everyTable); err != nil {
		return err
	}
	if err := db.Exec(ctx, sql.Query("reproduce/frozen")); err != nil {
		return err
	}
	for _, runs := range group.BySize(m.Runs, capsulesAtOnce, manifest.Run.Capsules) {
		first, last := runs[0].Cutoff.UnixMicro(), runs[len(runs)-1].Cutoff.UnixMicro()
		if err := db.Exec(ctx, fmt.Sprintf(sql.Query("reproduce/frozen_predictions"), first, last)); err != nil {
			return err
		}
	}
	return nil
}

func everyTable(string) bool { return true }
