package definitions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/definitions/onerow"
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
	err = alone.Exec(ctx, "CREATE TABLE prediction_inputs ("+columns+`);
		INSERT INTO prediction_inputs (capsule_id, cutoff, kind, subject_id, state, all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s)
		VALUES (sha256(''), '2026-01-01 00:00:00+00', 'measurement.new_kind', 'new-subject', 'NEW_STATE', 0, 0, 0, 0, 0, 0, 0, 0)`)
	if err != nil {
		return err
	}
	if err := requireProbabilities(ctx, alone, catalog, d); err != nil {
		return fmt.Errorf("on a first run, when every count is 0 and facet, observed_at, last_outcome and the stand-in are null: %w", err)
	}
	if err := db.Apart(ctx, func(history *schema.DB) error { return requireProbabilities(ctx, history, catalog, d) }); err != nil {
		return fmt.Errorf("on prediction_inputs: %w", err)
	}
	return nil
}

func requireProbabilities(ctx context.Context, db *schema.DB, catalog sql.Catalog, d sql.Definition) error {
	if err := db.Define(ctx, catalog.WithNeeds(d.Name), true); err != nil {
		return withoutQuery(err)
	}
	type answer struct{ CapsuleID, Probability string }
	bad, err := schema.Rows[answer](ctx, db, fmt.Sprintf(sql.Query("definitions/bad_answer"), d.Identifier()+"()"))
	if len(bad) > 0 {
		return fmt.Errorf("found %s for capsule %.12s, wanted a probability from 0 to 1", bad[0].Probability, bad[0].CapsuleID)
	}
	return withoutQuery(err)
}
