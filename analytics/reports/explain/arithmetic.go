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

// arithmetic runs each of the reaction's predictors on its capsule, and lists the shrinkages that they made.
// It leaves the connection with a prediction_inputs of one row.
func arithmetic(ctx context.Context, db *schema.DB, key int64, r *Reaction) (steps []Shrinkage, err error) {
	// With one row, the engine makes one call at a time.
	var calls [][]string
	tell, err := db.RegisterText("trace", 5, func() func([]string) string {
		return func(in []string) string {
			calls = append(calls, strings.Split(strings.Join(in, "\x00"), "\x00"))
			return in[0]
		}
	})
	if err != nil {
		return nil, err
	}
	shrink, _ := sql.BuiltIn().Find("shrink/1")
	untraced := strings.Replace(shrink.Statement(true), shrink.Identifier(), "untraced", 1)
	if err := db.Exec(ctx, fmt.Sprintf(sql.Query("explain/trace"), key, untraced, tell)); err != nil {
		return nil, err
	}
	for _, p := range r.Predictions {
		calls = nil
		if err := db.Exec(ctx, "SELECT probability FROM "+schema.Identifier(sql.Definition{Name: p.Predictor}.Identifier())+"()"); err != nil {
			return nil, fmt.Errorf("predictor %s: %w", p.Predictor, err)
		}
		made, err := schema.Rows[Shrinkage](ctx, db, sql.Query("explain/shrinkages"), calls)
		if err != nil {
			return nil, err
		}
		steps = merge(steps, made, p)
	}
	return steps, nil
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
