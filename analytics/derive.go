package analytics

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// deriver takes spans of runs through the steps, each of which becomes a
// temporary table under its versioned name. It writes nothing else, so a run
// and a replay differ only in what they do with those tables.
type deriver struct {
	// db is a connection of its own, as the temporary names hide public ones.
	db *schema.DB
	// frozen and carried name the tables of the schemas store and carry.
	frozen, carried map[string]bool
	// controls is the name of the function that gives a capsule's controls.
	controls string

	set   sql.Catalog
	setID string
}

// newDeriver starts from the stored totals if resume is set, and from none otherwise.
func newDeriver(ctx context.Context, warehouse *schema.DB, verifier func() Verifier, resume bool) (*deriver, error) {
	db, err := warehouse.Connect(ctx)
	if err != nil {
		return nil, err
	}
	d := &deriver{db: db}
	if err := d.prepare(ctx, verifier, resume); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return d, nil
}

func (d *deriver) prepare(ctx context.Context, verifier func() Verifier, resume bool) (err error) {
	const tablesIn = "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = ?"
	if d.frozen, err = schema.Set(ctx, d.db, tablesIn, "store"); err != nil {
		return err
	}
	if d.carried, err = schema.Set(ctx, d.db, tablesIn, "carry"); err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(d.carried)) {
		if err := d.db.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE carried_%[1]s AS FROM carry.%[1]s WHERE %t", table, resume)); err != nil {
			return err
		}
	}
	d.controls, err = registerControls(d.db, verifier)
	return err
}

// use makes a set's macros from its verified text, whatever the catalogue holds under those names.
func (d *deriver) use(ctx context.Context, set sql.Catalog) error {
	d.set, d.setID = set, set.Fingerprint()
	for _, definition := range set {
		if err := d.db.Exec(ctx, set.Statement(definition, true)); err != nil {
			return fmt.Errorf("definition %s: %w", definition.Name, err)
		}
	}
	return d.db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE kinds AS "+schema.KindsQuery(set))
}

func (d *deriver) step(family string) sql.Definition {
	return d.set[slices.IndexFunc(d.set, func(step sql.Definition) bool { return step.Role == sql.Step && step.Family() == family })]
}

// table is the temporary table of the step of that family.
func (d *deriver) table(family string) string { return d.step(family).Identifier() }

// derive computes every step for the span, and calls done after each.
func (d *deriver) derive(ctx context.Context, span []schema.Run, done func(step sql.Definition) error) error {
	if d.setID != span[0].DefinitionSet {
		set, err := d.db.DefinitionSet(ctx, span[0].DefinitionSet)
		if err != nil {
			return err
		}
		if err := d.use(ctx, set); err != nil {
			return err
		}
	}
	if err := d.describeSpan(ctx, span); err != nil {
		return err
	}
	// The predictors stand between the step that gives their inputs and all the steps that it does not need.
	inputs := d.step("inputs")
	steps := d.set.WithNeeds(inputs.Name).Of(sql.Step)
	for _, step := range d.set.Of(sql.Step) {
		if _, isEarly := steps.Find(step.Name); !isEarly {
			steps = append(steps, step)
		}
	}
	var carry string
	for _, step := range steps {
		if err := d.db.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP TABLE %[1]s AS FROM %[1]s()", step.Identifier())); err != nil {
			return fmt.Errorf("definition %s: %w", step.Name, err)
		}
		if err := done(step); err != nil {
			return err
		}
		if step.Name == inputs.Name {
			if err := d.predict(ctx); err != nil {
				return err
			}
		}
		if d.carried[step.Family()] {
			carry += fmt.Sprintf("DROP TABLE carried_%[1]s; ALTER TABLE %s RENAME TO carried_%[1]s;", step.Family(), step.Identifier())
		}
	}
	return d.db.Exec(ctx, carry)
}

func (d *deriver) describeSpan(ctx context.Context, span []schema.Run) error {
	err := d.db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE planned (run_id INTEGER, cutoff TIMESTAMPTZ, recorded_at TIMESTAMPTZ, predictors VARCHAR[], stand_in_id INTEGER)")
	if err != nil {
		return err
	}
	rows := make([]schema.Row, len(span))
	for i, run := range span {
		rows[i] = schema.Row{run.ID, run.Cutoff, run.RecordedAt, d.set.Of(sql.Predictor).Names(), run.StandInID}
	}
	if err := d.db.Append("temp.planned", rows); err != nil {
		return err
	}
	return d.db.Exec(ctx, `
		CREATE OR REPLACE TEMP TABLE span AS
		SELECT planned.*, n AS stand_in_n, s AS stand_in_s FROM planned LEFT JOIN store.stand_ins USING (stand_in_id)`)
}

// predict gives each predictor the public columns of the inputs, and lists their
// answers by capsule. A predictor keeps its rows in order, so no join needs a hash.
func (d *deriver) predict(ctx context.Context) error {
	names := d.set.Of(sql.Predictor).Names()
	var answers, joins []string
	for i, name := range names {
		predictor, _ := d.set.Find(name)
		answers = append(answers, fmt.Sprintf("CASE WHEN p%d.capsule_id = input.capsule_id THEN p%[1]d.probability::DOUBLE END", i))
		joins = append(joins, fmt.Sprintf("POSITIONAL JOIN %s() AS p%d", predictor.Identifier(), i))
	}
	columns, err := schema.One[string](ctx, d.db, "SELECT string_agg(column_name, ', ') FROM (DESCRIBE almanac.main.prediction_inputs)")
	if err != nil {
		return err
	}
	err = d.db.Exec(ctx, fmt.Sprintf(`
		CREATE OR REPLACE TEMP VIEW prediction_inputs AS SELECT %s FROM %s;
		CREATE OR REPLACE TEMP TABLE predictor_outputs AS SELECT capsule_key, run_id, [%s] AS probabilities FROM %[2]s AS input %[4]s`,
		columns, d.table("inputs"), strings.Join(answers, ", "), strings.Join(joins, " ")))
	if err != nil {
		return fmt.Errorf("predictors: %w", err)
	}
	failed, err := schema.One[int](ctx, d.db, `
		SELECT min(position) FROM (SELECT unnest(probabilities) AS p, generate_subscripts(probabilities, 1) AS position FROM predictor_outputs)
		WHERE (p BETWEEN 0 AND 1) IS NOT TRUE`)
	if failed > 0 {
		return fmt.Errorf("predictor %s gave a capsule no probability from 0 to 1, so nothing was frozen; add a later version with `almanac definitions add`", names[failed-1])
	}
	return err
}
