package analytics

import (
	"context"
	"fmt"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// predict gives each predictor the public columns of the inputs, and lists their
// answers by capsule. A predictor keeps its rows in order, so no join needs a hash.
func (d *deriver) predict(ctx context.Context, db *schema.DB) error {
	names := d.set.Of(sql.Predictor).Names()
	var answers, joins []string
	for i, name := range names {
		predictor, _ := d.set.Find(name)
		answers = append(answers, fmt.Sprintf("p%d.probability::DOUBLE", i))
		joins = append(joins, fmt.Sprintf("POSITIONAL JOIN %s() AS p%d", predictor.Identifier(), i))
	}
	columns, err := schema.One[string](ctx, db, "SELECT string_agg(column_name, ', ') FROM (DESCRIBE almanac.main.prediction_inputs)")
	if err != nil {
		return err
	}
	err = db.Exec(ctx, fmt.Sprintf(`
		CREATE OR REPLACE VIEW prediction_inputs AS SELECT %s FROM %s;
		CREATE TABLE predictor_outputs AS SELECT capsule_key, run_id, [%s] AS probabilities FROM %[2]s AS input %[4]s`,
		columns, d.table("inputs"), strings.Join(answers, ", "), strings.Join(joins, " ")))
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
