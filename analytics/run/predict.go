package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/derive"
	"almanac/schema"
	"almanac/sql"
)

// addPredictors adds the step that gives each predictor the inputs, and lists their answers by capsule.
func addPredictors(e *derive.Engine, set sql.Catalog) {
	predictors := set.Of(sql.Predictor)
	slices.SortFunc(predictors, func(a, b sql.Definition) int { return strings.Compare(a.Name, b.Name) })
	// Copying the names of capsules and subjects is slow, and the built-in predictors compute nothing from them.
	inputs, offered := "inputs", "NULL AS capsule_id, *"
	var answers, joins []string
	for i, d := range predictors {
		if builtIn, _ := sql.BuiltIn().Find(d.Name); builtIn.Fingerprint != d.Fingerprint {
			inputs = "named_inputs"
		}
		// A predictor keeps its rows in order, so no join needs a hash.
		answers = append(answers, fmt.Sprintf("p%d.probability::DOUBLE", i))
		joins = append(joins, fmt.Sprintf("POSITIONAL JOIN %s() AS p%d", d.Identifier(), i))
	}
	e.Add("named_inputs", derive.Query("named_inputs", "FROM inputs JOIN (SELECT capsule_key, capsule_id, subject_id, facet, almanac.main.timeline_id_v1(kind, subject_id, facet) AS timeline_id FROM arrivals) USING (capsule_key)", "inputs"))
	e.Add("answers", derive.Step{Reads: []string{inputs}, Make: func(ctx context.Context, db *schema.DB) (err error) {
		if inputs == "named_inputs" {
			if offered, err = schema.One[string](ctx, db, "SELECT string_agg(column_name, ', ') FROM (DESCRIBE almanac.main.prediction_inputs)"); err != nil {
				return err
			}
		}
		err = db.Exec(ctx, fmt.Sprintf(`
			CREATE OR REPLACE VIEW prediction_inputs AS SELECT %s FROM %s;
			CREATE TABLE answers AS SELECT capsule_key, run_id, [%s] AS probabilities FROM %[2]s AS input %[4]s`,
			offered, inputs, strings.Join(answers, ", "), strings.Join(joins, " ")))
		if err != nil {
			return err
		}
		failed, err := schema.One[int](ctx, db, "SELECT min(list_position([(p BETWEEN 0 AND 1) IS TRUE FOR p IN probabilities], false)) FROM answers")
		if failed > 0 {
			return fmt.Errorf("predictor %s gave a capsule no probability from 0 to 1, so nothing was frozen; add a later version with `almanac definitions add`", predictors[failed-1].Name)
		}
		return err
	}})
}
