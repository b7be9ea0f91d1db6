package run

import (
	"context"
	"fmt"
	"slices"

	"almanac/analytics/controls"
	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// Freeze derives and stores runs that follow the warehouse's last. A run that
// states its commitment, as one from a backup does, must give that commitment.
func Freeze(ctx context.Context, db *schema.DB, runs []manifest.Run, o Options) (Report, error) {
	report := Report{Runs: []Summary{}}
	pass := &Pass{Runs: slices.Clone(runs), Verifier: o.Verifier, Progress: o.Progress, Doing: "making runs", resumes: true}
	for i := range pass.Runs {
		pass.Runs[i].Controls = controls.Versions()
	}
	err := pass.Each(ctx, db, func(e *derive.Engine, span []manifest.Run) error {
		if err := makeRollups(ctx, e, everything()...); err != nil {
			return err
		}
		made, err := schema.One[Report](ctx, e.DB, sql.Query("runs/made"))
		if err != nil {
			return err
		}
		for i, run := range span {
			if found := made.Runs[i].Commitment; run.Commitment != "" && run.Commitment != found {
				return fmt.Errorf("run %d does not give its recorded commitment: found %s, wanted %s", run.ID, found, run.Commitment)
			}
		}
		if err := e.Transact(ctx, func() error { return store(ctx, e, span) }); err != nil {
			return err
		}
		report = made.After(report)
		return nil
	})
	return report, err
}

// storedOrder is for the tables that joins leave shuffled. In order they take less room, and a reader of a few runs skips the rest.
var storedOrder = map[string]string{"reactions": " ORDER BY run_id, capsule_key", "outcomes": " ORDER BY run_id, capsule_key"}

func store(ctx context.Context, e *derive.Engine, span []manifest.Run) error {
	statements := "INSERT INTO almanac.store.runs SELECT runs.* REPLACE (commitments.commitment AS commitment) FROM runs JOIN commitments USING (run_id) ORDER BY run_id;"
	for _, table := range append([]string{"run_batches"}, frozen...) {
		statements += fmt.Sprintf("INSERT INTO almanac.store.%[1]s BY NAME FROM %[1]s%s;", table, storedOrder[table])
	}
	if err := e.Exec(ctx, statements+storing(inWarehouse, storedRollups())); err != nil {
		return err
	}
	var indexes []schema.Row
	for _, run := range span {
		for _, index := range run.Indexes {
			indexes = append(indexes, schema.Row{run.ID, index})
		}
	}
	return e.Append("store.run_indexes", indexes)
}
