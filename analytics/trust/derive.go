// Package trust computes the trust index: how much recent evidence stands
// behind a subject, from 0 to 100.
//
// The method is the SQL in sql/trust. A cycle, a projection and a replay all
// take the same steps (derive.go), and differ only in what they do with the result.
package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// FaultError is a mistake in a coefficient set, or stored state that is not what cycles recorded.
type FaultError struct{ message string }

func faultf(format string, args ...any) error { return &FaultError{fmt.Sprintf(format, args...)} }

func (e *FaultError) Error() string { return e.message }

// IsFinding marks it as a fault in the data.
func (e *FaultError) IsFinding() {}

// stages are the families of the definitions that a deriver calls.
var stages = []string{"trust_items", "trust_families", "trust_scores", "trust_market"}

// deriver keeps its work in the temporary tables items and
// scores, which is the previous cycle until step makes it the next.
type deriver struct {
	// db is a connection of its own, so that the temporary names end with it.
	db      *schema.DB
	catalog sql.Catalog
	// method is the definitions in use.
	method sql.Catalog
}

// derive runs work with a deriver that starts from a stored cycle's scores; 0 means none.
func derive(ctx context.Context, warehouse *schema.DB, from int, work func(*deriver) error) (err error) {
	d := &deriver{}
	if d.db, err = warehouse.Connect(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.db.Close()) }()
	if d.catalog, err = d.db.Definitions(ctx); err != nil {
		return err
	}
	if err := d.db.Exec(ctx, "CREATE TEMP TABLE scores AS SELECT * EXCLUDE (cycle_id) FROM trust.scores WHERE cycle_id = ?", from); err != nil {
		return err
	}
	return work(d)
}

func (d *deriver) call(stage string) string { return d.method.Latest(stage).Identifier() }

// useCurrent prepares what a new cycle would use: the latest definitions and all the evidence.
func (d *deriver) useCurrent(ctx context.Context, set Set) (lastImport int, err error) {
	var names []string
	for _, stage := range stages {
		names = append(names, d.catalog.Latest(stage).Name)
	}
	if lastImport, err = schema.One[int](ctx, d.db, "SELECT max(import_id) FROM trust.imports"); err != nil {
		return 0, err
	}
	if lastImport == 0 {
		return 0, errors.New("there is no evidence: load some with `almanac trust-index import FILE`")
	}
	if err := d.requireListed(ctx, set); err != nil {
		return 0, err
	}
	return lastImport, d.use(ctx, d.catalog.WithNeeds(names...), set, lastImport, "")
}

// useRecorded prepares what a cycle recorded, for one subject, or for all if subject is empty.
func (d *deriver) useRecorded(ctx context.Context, cycle Cycle, subject string) error {
	for _, name := range cycle.Definitions {
		if _, found := d.catalog.Find(name); !found {
			return faultf("definition %s is missing, and trust cycle %d used it", name, cycle.ID)
		}
	}
	method := d.catalog.WithNeeds(cycle.Definitions...)
	if method.Fingerprint() != cycle.DefinitionSet {
		return faultf("the definitions of trust cycle %d were altered: found fingerprint %s, wanted %s", cycle.ID, method.Fingerprint(), cycle.DefinitionSet)
	}
	set, err := FindSet(ctx, d.db, cycle.CoefficientSet)
	if err != nil {
		return err
	}
	return d.use(ctx, method, set, cycle.LastImportID, subject)
}

// requireListed refuses a set that would silently leave evidence out.
func (d *deriver) requireListed(ctx context.Context, set Set) error {
	unlisted, err := schema.One[string](ctx, d.db, `
		SELECT min(CASE
			WHEN NOT list_contains(?, family) THEN 'family ' || family
			WHEN NOT list_contains(?, source) THEN 'source ' || source
			WHEN NOT list_contains(?, tier) THEN 'tier ' || tier
		END)
		FROM (SELECT DISTINCT family, source, tier FROM trust.evidence)`, set.FamilyNames(), set.Sources, set.TierNames())
	if unlisted != "" {
		return faultf("the evidence has the %s, which the coefficient set %s does not list: name a set that does with --coefficients", unlisted, set.Name)
	}
	return err
}

// use makes the macros from their verified text, whatever the catalogue holds
// under those names, and weighs the evidence of the imports up to lastImport.
func (d *deriver) use(ctx context.Context, method sql.Catalog, set Set, lastImport int, subject string) error {
	d.method = method
	for _, stage := range stages {
		if method.Latest(stage).Name == "" {
			return faultf("definition %s is missing", stage)
		}
	}
	for _, definition := range method {
		if err := d.db.Exec(ctx, method.Statement(definition, true)); err != nil {
			return fmt.Errorf("definition %s: %w", definition.Name, err)
		}
	}
	if err := d.loadCoefficients(ctx, set); err != nil {
		return err
	}
	return d.db.Exec(ctx, `
		CREATE OR REPLACE TEMP TABLE items AS
		WITH seen AS (FROM trust.evidence WHERE import_id <= $1 AND ($2 = '' OR subject = $2))
		FROM `+d.call("trust_items")+"('seen', 'tiers', 'rules')", lastImport, subject)
}

func (d *deriver) loadCoefficients(ctx context.Context, set Set) error {
	err := d.db.Exec(ctx, `
		CREATE OR REPLACE TEMP TABLE families (family VARCHAR, weight DOUBLE, decay DOUBLE, floor DOUBLE);
		CREATE OR REPLACE TEMP TABLE tiers (tier VARCHAR, weight DOUBLE);
		CREATE OR REPLACE TEMP TABLE bands (band VARCHAR, lowest DOUBLE);
		CREATE OR REPLACE TEMP TABLE rules (all_sources INTEGER, burst_hours BIGINT, burst_threshold BIGINT, burst_multiplier DOUBLE)`)
	if err != nil {
		return err
	}
	var families []schema.Row
	for name, family := range set.Families {
		families = append(families, schema.Row{name, family.Weight, family.Decay, family.Floor})
	}
	pairs := func(numbers map[string]float64) (rows []schema.Row) {
		for name, number := range numbers {
			rows = append(rows, schema.Row{name, number})
		}
		return rows
	}
	return cmp.Or(
		d.db.Append("temp.families", families),
		d.db.Append("temp.tiers", pairs(set.Tiers)),
		d.db.Append("temp.bands", pairs(set.Bands)),
		d.db.Append("temp.rules", []schema.Row{{len(set.Sources), set.Burst.Hours, set.Burst.Threshold, set.Burst.Multiplier}}),
	)
}

// familyScores is a query whose parameter is the reference time.
func (d *deriver) familyScores() string {
	return "FROM " + d.call("trust_families") + "('items', 'families', $1::TIMESTAMPTZ)"
}

// step makes scores the next cycle's.
func (d *deriver) step(ctx context.Context, at time.Time) (Market, error) {
	err := d.db.Exec(ctx, `
		CREATE OR REPLACE TEMP TABLE scores AS
		WITH family_scores AS (`+d.familyScores()+`)
		FROM `+d.call("trust_scores")+"('family_scores', 'scores', 'families', 'bands', 'rules')", at)
	if err != nil {
		return Market{}, err
	}
	return schema.One[Market](ctx, d.db, "FROM "+d.call("trust_market")+"('scores')")
}
