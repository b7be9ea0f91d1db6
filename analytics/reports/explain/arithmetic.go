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

// predictor is the stored definition behind a prediction.
type predictor struct {
	Name, Text string
	IsBuiltIn  bool

	plan sql.Plan
	// isTraced says that its shrinkages are all of its arithmetic.
	isTraced bool
}

// inputColumns are the columns of prediction_inputs.
type inputColumns []string

// query selects them for the capsule that explain/trace has set up.
func (c inputColumns) query() string { return "SELECT " + strings.Join(c, ", ") + " FROM explained" }

// workOut runs each of the reaction's predictors on its capsule. It lists the shrinkages that they made,
// or for one with several steps that is published or the owner's, its counts and named values.
func (r *Reaction) workOut(ctx context.Context, db *schema.DB, key int64) error {
	predictors, err := r.predictors(ctx, db)
	if err != nil {
		return err
	}
	inputs, err := schema.Rows[string](ctx, db, "SELECT column_name FROM (DESCRIBE prediction_inputs)")
	if err != nil {
		return err
	}
	if err := r.addShrinkages(ctx, db, key, predictors, inputs); err != nil {
		return err
	}
	for _, p := range predictors {
		if p.isTraced || p.IsBuiltIn && p.Name != r.Predictor {
			continue
		}
		if err := r.addWorking(ctx, db, p.Name, p.plan, inputs); err != nil {
			return fmt.Errorf("predictor %s: %w", p.Name, err)
		}
	}
	return nil
}

// predictors gives one for each prediction, in their order.
func (r *Reaction) predictors(ctx context.Context, db *schema.DB) ([]predictor, error) {
	stored, err := schema.Rows[predictor](ctx, db, "SELECT name, text, is_built_in FROM store.definitions WHERE role = 'predictor'")
	if err != nil {
		return nil, err
	}
	predictors := make([]predictor, len(r.Predictions))
	for i, p := range r.Predictions {
		at := slices.IndexFunc(stored, func(s predictor) bool { return s.Name == p.Predictor })
		if at < 0 {
			return nil, fmt.Errorf("definition %s is missing", p.Predictor)
		}
		predictors[i] = stored[at]
		if predictors[i].plan, err = sql.PlanOf(stored[at].Text); err != nil {
			return nil, err
		}
	}
	return predictors, nil
}

// addShrinkages traces each predictor that it can, and marks it.
func (r *Reaction) addShrinkages(ctx context.Context, db *schema.DB, key int64, predictors []predictor, inputs inputColumns) error {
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
	// The calls of predictor i are those from bounds[i] up to bounds[i+1].
	bounds := []int{0}
	for i, p := range predictors {
		// The engine cannot trace a shrinkage whose name is used again. Such a predictor is worked out by its names.
		predictors[i].isTraced = len(p.plan) == 1 && len(p.plan[0].Calls) == 0 && db.Exec(ctx, "SELECT probability FROM ("+p.plan.Rows(1, inputs.query(), nil)+")") == nil
		if !predictors[i].isTraced {
			calls = calls[:bounds[i]]
		}
		bounds = append(bounds, len(calls))
	}
	made, err := schema.Rows[Shrinkage](ctx, db, sql.Query("explain/shrinkages"), calls)
	if err != nil {
		return err
	}
	for i, p := range r.Predictions {
		r.Arithmetic = merge(r.Arithmetic, made[bounds[i]:bounds[i+1]], p)
	}
	return db.Exec(ctx, "DROP MACRO temp.shrink_v1")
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
