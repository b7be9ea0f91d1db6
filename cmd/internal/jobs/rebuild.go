package jobs

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"almanac/analytics/run"
	"almanac/exports/backup"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// Rebuilt says how a warehouse derived anew differs from the one it came from.
type Rebuilt struct {
	Path       string `json:"path,omitzero"`
	RunsBefore int    `json:"runs_before"`
	RunsAfter  int    `json:"runs_after"`
	Reactions  int    `json:"reactions"`
	// The capsules whose cutoff, published probability, or status or outcome is another now.
	OtherCutoff      int               `json:"other_cutoff"`
	OtherProbability int               `json:"other_probability"`
	OtherOutcome     int               `json:"other_outcome"`
	Predictors       []PredictorChange `json:"predictors"`
}

// PredictorChange compares the versions of one predictor in the two warehouses.
type PredictorChange struct {
	Family         string   `json:"family"`
	Changed        int      `json:"probabilities_changed"`
	WorstDeviation float64  `json:"worst_deviation"`
	BrierBefore    *float64 `json:"brier_before"`
	BrierAfter     *float64 `json:"brier_after"`
}

// Rebuild derives a new warehouse from the stored bytes, as if everything had come in publication order.
func (e Env) Rebuild(ctx context.Context, to string) (Rebuilt, error) {
	rebuilt, err := e.deriveAnew(ctx, to, func(r *restorer, ctx context.Context) error {
		_, err := run.Due(ctx, r.db, run.Options{Progress: r.Progress})
		return err
	})
	rebuilt.Path = to
	return rebuilt, err
}

// WhatIf makes the recorded runs under the current definitions, in a warehouse that it then throws away.
func (e Env) WhatIf(ctx context.Context) (Rebuilt, error) {
	return e.deriveAnew(ctx, "", func(r *restorer, ctx context.Context) error {
		catalog, err := r.db.Definitions(ctx)
		if err != nil {
			return err
		}
		if err := r.db.RecordDefinitionSet(ctx, catalog.Current()); err != nil {
			return err
		}
		for i := range r.manifest.Runs {
			r.manifest.Runs[i].DefinitionSet, r.manifest.Runs[i].Commitment = catalog.Current().Fingerprint(), ""
		}
		return r.freeze(ctx, r.manifest.Runs)
	})
}

// deriveAnew goes by way of a backup, so that it carries over exactly what a restore does. With no path it keeps nothing.
func (e Env) deriveAnew(ctx context.Context, to string, makeRuns func(*restorer, context.Context) error) (Rebuilt, error) {
	dir, err := os.MkdirTemp("", "almanac-rebuild-")
	if err != nil {
		return Rebuilt{}, err
	}
	defer os.RemoveAll(dir)
	target := e
	target.Warehouse.Path = cmp.Or(to, filepath.Join(dir, "what-if.duckdb"))
	if err := target.requireNoWarehouse(); err != nil {
		return Rebuilt{}, err
	}
	keys, err := schema.With(ctx, schema.Read, e.Warehouse.Bounded(), func(db *schema.DB) ([]wire.Key, error) {
		if _, err := backup.Write(ctx, db, backup.Options{Dir: dir, Progress: e.Progress}); err != nil {
			return nil, err
		}
		return schema.Rows[wire.Key](ctx, db, "SELECT id, x FROM store.keys")
	})
	if err != nil {
		return Rebuilt{}, err
	}
	if _, err := target.build(ctx, dir, e.Warehouse.Path, RestoreOptions{Keys: keys}, makeRuns); err != nil {
		return Rebuilt{}, err
	}
	return schema.With(ctx, schema.Read, e.Warehouse, func(db *schema.DB) (Rebuilt, error) {
		if err := db.Exec(ctx, "ATTACH "+schema.Literal(target.Warehouse.Path)+" AS rebuilt (TYPE duckdb, READ_ONLY)"); err != nil {
			return Rebuilt{}, err
		}
		return schema.One[Rebuilt](ctx, db, sql.Query("jobs/differences"))
	})
}
