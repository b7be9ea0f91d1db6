package run

import (
	"context"
	"fmt"
	"slices"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// countTotals are the rollups that carry predictors' counts from span to span.
var countTotals = []string{"count_totals", "waiting_keys"}

// Try gives predictors the frozen inputs of the first runs, and counts for them as if those runs had used them. It stores nothing.
// Each span's visit gets a query for each predictor's answers, and can join them to the table named_inputs on capsule_id.
func Try(ctx context.Context, db *schema.DB, runs []manifest.Run, macros, predictors sql.Catalog, visit func(db *schema.DB, answers []string) error) error {
	pass := &Pass{Runs: runs, isFrozen: true, tried: slices.Concat(macros, predictors)}
	return pass.Each(ctx, db, func(e *derive.Engine, _ []manifest.Run) error {
		if err := makeRollups(ctx, e, slices.Concat(countTotals, e.Reads("answers"))...); err != nil {
			return err
		}
		return visit(e.DB, pass.panel.answers)
	})
}

// catchUp counts all earlier runs, once, for the predictors that the run before the span did not have.
func (p *Pass) catchUp(ctx context.Context, warehouse *schema.DB, e *derive.Engine, first int) error {
	had, err := schema.Set(ctx, e.DB, "SELECT unnest(predictors) FROM earlier_runs WHERE run_id = ?", first-1)
	joining := slices.DeleteFunc(p.set.Of(sql.Predictor), func(d sql.Definition) bool { return !d.IsCounting() || had[d.Name] })
	if err != nil || len(joining) == 0 || first == 1 {
		return err
	}
	runs, err := warehouse.Runs(ctx)
	if err != nil {
		return err
	}
	catalog, err := schema.One[string](ctx, e.DB, "SELECT current_database()")
	if err != nil {
		return err
	}
	pass := &Pass{Runs: runs[:first-1], isFrozen: true, tried: slices.Concat(p.set.Of(sql.Macro), joining)}
	return pass.Each(ctx, warehouse, func(earlier *derive.Engine, span []manifest.Run) error {
		if err := makeRollups(ctx, earlier, countTotals...); err != nil || span[len(span)-1].ID < first-1 {
			return err
		}
		for _, table := range countTotals {
			if err := earlier.Exec(ctx, fmt.Sprintf("INSERT INTO %s.earlier_%s BY NAME FROM %[2]s", schema.Identifier(catalog), table)); err != nil {
				return err
			}
		}
		return nil
	})
}
