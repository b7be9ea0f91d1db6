package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/analytics/controls"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// deriver takes spans of runs through the steps, each of which becomes a table
// under its versioned name in a scratch catalogue. It writes nothing else, so a
// run and a replay differ only in what they then do with those tables.
type deriver struct {
	// db sees the scratch catalogue before the warehouse. So do the idle connections, on which steps run side by side.
	db   *schema.DB
	idle chan *schema.DB
	// frozen and carried name the tables of the schemas store and carry.
	frozen, carried []string
	// controls is the name of the function that gives a capsule's controls.
	controls string

	set   sql.Catalog
	setID string
	// tables are those of the latest span.
	tables []string
}

// stepsAtOnce fills the gaps that one query leaves between its phases, without holding many steps' memory.
const stepsAtOnce = 3

// newDeriver starts from the stored totals if resume is set, and from none otherwise.
func newDeriver(ctx context.Context, warehouse *schema.DB, verifier func() controls.Verifier, resume bool) (_ *deriver, err error) {
	d := &deriver{idle: make(chan *schema.DB, min(stepsAtOnce, 2*warehouse.Options.Cores()-1))}
	if d.db, err = warehouse.WithScratch(ctx); err != nil {
		return nil, err
	}
	if err := d.prepare(ctx, verifier, resume); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *deriver) prepare(ctx context.Context, verifier func() controls.Verifier, resume bool) (err error) {
	for range cap(d.idle) {
		db, err := d.db.Connect(ctx)
		if err != nil {
			return err
		}
		d.idle <- db
	}
	if d.frozen, err = d.db.Tables(ctx, "store"); err != nil {
		return err
	}
	if d.carried, err = d.db.Tables(ctx, "carry"); err != nil {
		return err
	}
	for _, table := range d.carried {
		if err := d.db.Exec(ctx, fmt.Sprintf("CREATE TABLE carried_%[1]s AS FROM carry.%[1]s WHERE %t", table, resume)); err != nil {
			return err
		}
	}
	d.controls, err = controls.Register(d.db, verifier)
	return err
}

func (d *deriver) close() (err error) {
	for range len(d.idle) {
		err = errors.Join(err, (<-d.idle).Close())
	}
	return errors.Join(err, d.db.Close())
}

// use makes a set's macros from its verified text, whatever the warehouse's catalogue holds under those names.
func (d *deriver) use(ctx context.Context, fingerprint string) (err error) {
	if d.set, err = d.db.DefinitionSet(ctx, fingerprint); err != nil {
		return err
	}
	d.setID = fingerprint
	for _, definition := range d.set {
		if definition.Role == sql.Step {
			continue // each is run once, as its text
		}
		if err := d.db.Exec(ctx, d.set.Statement(definition, false)); err != nil {
			return fmt.Errorf("definition %s: %w", definition.Name, err)
		}
	}
	return d.db.Exec(ctx, "CREATE OR REPLACE TABLE kinds AS "+schema.KindsQuery(d.set))
}

// table is the table of the step of that family.
func (d *deriver) table(family string) string {
	return d.set[slices.IndexFunc(d.set, func(step sql.Definition) bool { return step.Role == sql.Step && step.Family() == family })].Identifier()
}

// outputs gives the steps that belong in the given tables.
func (d *deriver) outputs(tables []string) sql.Catalog {
	return slices.DeleteFunc(d.set.Of(sql.Step), func(step sql.Definition) bool { return !slices.Contains(tables, step.Family()) })
}

// job makes one table, once those that it reads are made.
type job struct {
	table string
	reads []string
	make  func(context.Context, *schema.DB) error
}

// derive makes every table for the span. Without withControls, the table of controls is left empty.
func (d *deriver) derive(ctx context.Context, span []manifest.Run, withControls bool) error {
	if d.setID != span[0].DefinitionSet {
		if err := d.use(ctx, span[0].DefinitionSet); err != nil {
			return err
		}
	}
	if err := d.describeSpan(ctx, span); err != nil {
		return err
	}
	creating := func(table, query string) func(context.Context, *schema.DB) error {
		return func(ctx context.Context, db *schema.DB) error {
			return db.Exec(ctx, "CREATE TABLE "+table+" AS "+query)
		}
	}
	jobs := []job{
		{"span_controls", []string{d.table("arrivals")}, creating("span_controls", d.controlsQuery(withControls))},
		{"predictor_outputs", []string{d.table("inputs")}, d.predict},
	}
	for _, step := range d.set.Of(sql.Step) {
		jobs = append(jobs, job{step.Identifier(), sql.Keywords(step.Text), creating(step.Identifier(), step.Text)})
	}
	return d.perform(ctx, jobs)
}

func (d *deriver) perform(ctx context.Context, jobs []job) error {
	made := map[string]chan struct{}{}
	for _, j := range jobs {
		made[j.table], d.tables = make(chan struct{}), append(d.tables, j.table)
	}
	workers, ctx := errgroup.WithContext(ctx)
	for _, j := range jobs {
		workers.Go(func() error {
			for _, table := range j.reads {
				if ready, isJob := made[table]; isJob {
					select {
					case <-ready:
					case <-ctx.Done():
						return ctx.Err()
					}
				}
			}
			db := <-d.idle
			defer func() { d.idle <- db }()
			if err := j.make(ctx, db); err != nil {
				return fmt.Errorf("%s: %w", j.table, err)
			}
			close(made[j.table])
			return nil
		})
	}
	return workers.Wait()
}

// advance makes the span's totals the carried ones, and drops its other tables.
func (d *deriver) advance(ctx context.Context) error {
	var statements strings.Builder
	for _, step := range d.outputs(d.carried) {
		fmt.Fprintf(&statements, "DROP TABLE carried_%[1]s; ALTER TABLE %s RENAME TO carried_%[1]s;", step.Family(), step.Identifier())
	}
	for _, table := range d.tables {
		fmt.Fprintf(&statements, "DROP TABLE IF EXISTS %s;", table)
	}
	d.tables = nil
	return d.db.Exec(ctx, statements.String())
}

func (d *deriver) describeSpan(ctx context.Context, span []manifest.Run) error {
	var runs, batches []schema.Row
	for _, run := range span {
		runs = append(runs, schema.Row{run.ID, run.Cutoff, run.RecordedAt, d.set.Of(sql.Predictor).Names(), run.StandInID})
		for _, batch := range run.Batches {
			batches = append(batches, schema.Row{run.ID, batch.Root, batch.PublishedAt})
		}
	}
	err := d.db.Exec(ctx, `
		CREATE OR REPLACE TABLE span_batches AS FROM store.run_batches LIMIT 0;
		CREATE OR REPLACE TABLE span_runs (run_id INTEGER, cutoff TIMESTAMPTZ, recorded_at TIMESTAMPTZ, predictors VARCHAR[], stand_in_id INTEGER)`)
	if err = cmp.Or(err, d.db.Append("scratch.span_runs", runs), d.db.Append("scratch.span_batches", batches)); err != nil {
		return err
	}
	return d.db.Exec(ctx, `
		CREATE OR REPLACE TABLE span AS
		SELECT span_runs.*, n AS stand_in_n, s AS stand_in_s FROM span_runs LEFT JOIN store.stand_ins USING (stand_in_id)`)
}

// controlsQuery selects the controls of the span's new capsules, in the shape of store.controls.
func (d *deriver) controlsQuery(isWanted bool) string {
	return fmt.Sprintf(`
		SELECT capsule_key, run_id, field[1] AS integrity_control, field[2] AS negative_control, field[3] AS detail
		FROM (
			SELECT capsule_key, run_id, string_split(%s(capsule_id, body), chr(30)) AS field
			FROM store.capsules
			JOIN (SELECT capsule_key, run_id FROM %s WHERE is_new AND %t) USING (capsule_key)
		)`, d.controls, d.table("arrivals"), isWanted)
}
