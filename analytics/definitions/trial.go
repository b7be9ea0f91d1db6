package definitions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/definitions/onerow"
	"almanac/analytics/run"
	"almanac/schema"
	"almanac/sql"
)

// try runs d as a run would. It goes first to an engine that holds nothing but
// what its fingerprint covers, and can reach no file.
func try(ctx context.Context, db *schema.DB, catalog sql.Catalog, d sql.Definition) error {
	needs := catalog.WithNeeds(d.Needs...)
	if err := checkCalls(ctx, db, d.Text, needs); err != nil {
		return err
	}
	_, err := schema.With(ctx, schema.Scratch, db.Options.Bounded(), func(alone *schema.DB) (none struct{}, err error) {
		if err := alone.Sandbox(ctx); err != nil {
			return none, err
		}
		if err := alone.Define(ctx, needs, true); err != nil {
			return none, err
		}
		if d.Role == sql.Kinds {
			if err := onerow.CheckConstant(ctx, alone, d.Text); err != nil {
				return none, err
			}
			return none, tryKinds(ctx, alone, catalog.Current(), d)
		}
		if err := onerow.CheckPredictor(ctx, alone, d.Text, false); err != nil {
			return none, err
		}
		return none, tryPredictor(ctx, db, alone, catalog, d)
	})
	return err
}

// checkCalls refuses the warehouse's own macros, which could change under a run
// without changing its fingerprints. One may even hide a function of the engine.
func checkCalls(ctx context.Context, db *schema.DB, query string, needs sql.Catalog) error {
	called, err := schema.Rows[string](ctx, db, sql.Query("definitions/own_macros"), query)
	for _, name := range called {
		if !slices.ContainsFunc(needs, func(d sql.Definition) bool { return d.Identifier() == name }) {
			return fmt.Errorf("found %s(), which the fingerprint would not cover; wanted the engine's functions, or versioned macros such as shrink_v1, unquoted", name)
		}
	}
	return err
}

// withoutQuery drops the engine's quotation of a statement that the user did not write.
func withoutQuery(err error) error {
	if err == nil {
		return nil
	}
	message, _, _ := strings.Cut(err.Error(), "\nLINE ")
	return errors.New(strings.TrimSpace(message))
}

// tryPredictor requires a probability for every row so far and for a row that
// knows nothing, since a predictor that fails stops the daily run.
func tryPredictor(ctx context.Context, db, alone *schema.DB, catalog sql.Catalog, d sql.Definition) error {
	columns, err := schema.One[string](ctx, db, "SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE prediction_inputs)")
	if err != nil {
		return err
	}
	if err := alone.Exec(ctx, "CREATE TABLE first_inputs ("+columns+");"+sql.Query("definitions/first_inputs")); err != nil {
		return err
	}
	if err := tryFirstRun(ctx, alone, d); err != nil {
		return fmt.Errorf("on a first run, when every count is 0 and all that can be null is null: %w", err)
	}
	runs, err := db.Runs(ctx)
	if err != nil {
		return err
	}
	err = run.Try(ctx, db, runs, catalog.WithNeeds(d.Needs...), sql.Catalog{d}, func(span *schema.DB, answers []string) error {
		return requireProbabilities(ctx, span, answers[0])
	})
	if err != nil {
		return fmt.Errorf("on prediction_inputs: %w", withoutQuery(err))
	}
	return nil
}

func tryFirstRun(ctx context.Context, db *schema.DB, d sql.Definition) error {
	plan, err := sql.PlanOf(d.SQL)
	if err != nil {
		return err
	}
	const inputs = "FROM first_inputs"
	nothingCounted := func(round int) string {
		var columns []string
		for _, call := range plan[round].Calls {
			columns = append(columns, "{'n': 0e0, 's': 0e0, 'brier': 0e0} AS "+call.Column())
		}
		return "(SELECT " + strings.Join(columns, ", ") + ")"
	}
	for n, round := range plan {
		if len(round.Calls) == 0 {
			continue
		}
		if err := db.Exec(ctx, plan.Keys(n, inputs, nothingCounted)); err != nil {
			return fmt.Errorf("%s: %w", sql.ArgumentsHint, withoutQuery(err))
		}
	}
	return requireProbabilities(ctx, db, plan.Rows(len(plan), inputs, nothingCounted))
}

func requireProbabilities(ctx context.Context, db *schema.DB, answers string) error {
	type answer struct{ CapsuleID, Probability string }
	bad, err := schema.Rows[answer](ctx, db, fmt.Sprintf(sql.Query("definitions/bad_answer"), "("+answers+")"))
	if len(bad) > 0 {
		return fmt.Errorf("found %s for capsule %.12s, wanted a probability from 0 to 1", bad[0].Probability, bad[0].CapsuleID)
	}
	return withoutQuery(err)
}
