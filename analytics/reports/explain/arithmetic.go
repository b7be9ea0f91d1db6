package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// groups names the counts of prediction_inputs in words.
var groups = map[string]string{"all_s": "all kinds", "kind_s": "this kind", "state_s": "kind and state", "subject_s": "this subject", "stand_in_s": "stand-in"}

type storedPredictor struct {
	Text      string
	IsBuiltIn bool
}

// workOut runs each of the reaction's predictors on its capsule. It lists the shrinkages that they made,
// or for one with several steps that is published or the owner's, its counts and named values.
func (r *Reaction) workOut(ctx context.Context, db *schema.DB, key int64) error {
	// With one row, the engine makes one call at a time.
	var calls [][]string
	tell, err := db.RegisterText("trace", 5, func() func([]string) string {
		return func(in []string) string {
			calls = append(calls, strings.Split(strings.Join(in, "\x00"), "\x00"))
			return in[0]
		}
	})
	if err != nil {
		return err
	}
	shrink, _ := sql.BuiltIn().Find("shrink/1")
	untraced := strings.Replace(shrink.Statement(true), shrink.Identifier(), "untraced", 1)
	if err := db.Exec(ctx, fmt.Sprintf(sql.Query("explain/trace"), key, untraced, tell)); err != nil {
		return err
	}
	inputs, err := schema.One[string](ctx, db, "SELECT 'SELECT ' || string_agg(column_name, ', ') || ' FROM explained' FROM (DESCRIBE prediction_inputs)")
	if err != nil {
		return err
	}
	type named struct {
		name string
		plan sql.Plan
	}
	var worked []named
	for _, p := range r.Predictions {
		stored, err := schema.One[storedPredictor](ctx, db, "SELECT text, is_built_in FROM store.definitions WHERE name = ?", p.Predictor)
		if err != nil {
			return err
		}
		plan, err := sql.PlanOf(stored.Text)
		if err != nil {
			return err
		}
		// The engine cannot trace a shrinkage whose name is used again. Such a predictor is worked out by its names.
		calls = nil
		isTraced := len(plan) == 1 && len(plan[0].Calls) == 0 && db.Exec(ctx, "SELECT probability FROM ("+plan.Rows(1, inputs, nil)+")") == nil
		if isTraced {
			made, err := schema.Rows[Shrinkage](ctx, db, sql.Query("explain/shrinkages"), calls)
			if err != nil {
				return err
			}
			r.Arithmetic = merge(r.Arithmetic, made, p)
		}
		if !isTraced && (p.Predictor == r.Predictor || !stored.IsBuiltIn) {
			worked = append(worked, named{p.Predictor, plan})
		}
	}
	if err := db.Exec(ctx, "DROP MACRO temp.shrink_v1"); err != nil {
		return err
	}
	for _, predictor := range worked {
		if err := r.addWorking(ctx, db, predictor.name, predictor.plan, inputs); err != nil {
			return fmt.Errorf("predictor %s: %w", predictor.name, err)
		}
	}
	return nil
}

// merge adds the steps that are new. One is credited to the predictor only if it gives exactly the probability that was frozen.
func merge(steps, made []Shrinkage, p Prediction) []Shrinkage {
	for i, step := range made {
		step.Group = cmp.Or(groups[step.Group], step.Group)
		at := slices.IndexFunc(steps, func(other Shrinkage) bool {
			other.Gives = ""
			return other == step
		})
		if at < 0 {
			at, steps = len(steps), append(steps, step)
		}
		if i == len(made)-1 && step.Value == p.Probability {
			steps[at].Gives = cmp.Or(steps[at].Gives, p.Predictor)
		}
	}
	return steps
}
