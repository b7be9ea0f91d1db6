package run

import (
	"context"
	"fmt"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// predict gives each predictor the inputs, and lists their answers by capsule.
// A predictor keeps its rows in order, so no join needs a hash.
func (d *deriver) predict(ctx context.Context, db *schema.DB) error {
	names := d.set.Of(sql.Predictor).Names()
	var answers, joins []string
	areAllBuiltIn := true
	for i, name := range names {
		predictor, _ := d.set.Find(name)
		builtIn, _ := sql.BuiltIn().Find(name)
		areAllBuiltIn = areAllBuiltIn && builtIn.Fingerprint == predictor.Fingerprint
		answers = append(answers, fmt.Sprintf("p%d.probability::DOUBLE", i))
		joins = append(joins, fmt.Sprintf("POSITIONAL JOIN %s() AS p%d", predictor.Identifier(), i))
	}
	inputs, err := d.offerInputs(ctx, db, !areAllBuiltIn)
	if err != nil {
		return err
	}
	err = db.Exec(ctx, fmt.Sprintf("CREATE TABLE predictor_outputs AS SELECT capsule_key, run_id, [%s] AS probabilities FROM %s AS input %s",
		strings.Join(answers, ", "), inputs, strings.Join(joins, " ")))
	if err != nil {
		return err
	}
	failed, err := schema.One[int](ctx, db, `
		SELECT min(list_position([(p BETWEEN 0 AND 1) IS TRUE FOR p IN probabilities], false)) FROM predictor_outputs`)
	if failed > 0 {
		return fmt.Errorf("predictor %s gave a capsule no probability from 0 to 1, so nothing was frozen; add a later version with `almanac definitions add`", names[failed-1])
	}
	return err
}

// offerInputs makes the view that predictors read, and gives the table under it. Copying the
// names of capsules and subjects is slow, and the built-in predictors compute nothing from them.
func (d *deriver) offerInputs(ctx context.Context, db *schema.DB, withNames bool) (table string, err error) {
	if !withNames {
		return d.table("inputs"), db.Exec(ctx, "CREATE OR REPLACE VIEW prediction_inputs AS SELECT NULL AS capsule_id, * FROM "+d.table("inputs"))
	}
	public, err := schema.One[string](ctx, db, "SELECT string_agg(column_name, ', ') FROM (DESCRIBE almanac.main.prediction_inputs)")
	if err != nil {
		return "", err
	}
	d.tables = append(d.tables, "named_inputs")
	return "named_inputs", db.Exec(ctx, fmt.Sprintf(`
		CREATE TABLE named_inputs AS FROM %s JOIN (SELECT capsule_key, capsule_id, subject_id, facet FROM %s) USING (capsule_key);
		CREATE OR REPLACE VIEW prediction_inputs AS SELECT %s FROM named_inputs`, d.table("inputs"), d.table("arrivals"), public))
}
