// Package trust computes the trust index: how fresh, strong and broad
// the evidence on a subject is, from 0 to 100.
//
// The method is the SQL in sql/trust. A cycle, a projection and a replay all give it
// to the engine that runs use, and differ only in what they do with the result.
package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// FaultError is a mistake in a coefficient set, or stored state that is not what cycles recorded.
type FaultError struct{ message string }

func faultf(format string, args ...any) error { return &FaultError{fmt.Sprintf(format, args...)} }

func (e *FaultError) Error() string { return e.message }

// IsFinding marks it as a fault in the data.
func (e *FaultError) IsFinding() {}

// deriver takes cycles through the engine, each from the one before.
type deriver struct {
	*derive.Engine
	warehouse *schema.DB
	// rules are the definitions in use.
	rules sql.Catalog
}

// withDeriver gives work a deriver that starts from a stored cycle's scores; 0 means none.
func withDeriver(ctx context.Context, db *schema.DB, from int, work func(*deriver) error) error {
	return derive.With(ctx, db, fmt.Sprintf(sql.Query("trust/given"), from), func(e *derive.Engine) error {
		return work(&deriver{Engine: e, warehouse: db})
	})
}

// useCurrent prepares what a new cycle would use: the latest definitions and all the evidence.
func (d *deriver) useCurrent(ctx context.Context, set Set) (lastImport int, err error) {
	catalog, err := d.warehouse.Definitions(ctx)
	if err != nil {
		return 0, err
	}
	if lastImport, err = schema.One[int](ctx, d.warehouse, "SELECT max(import_id) FROM trust.imports"); err != nil {
		return 0, err
	}
	if lastImport == 0 {
		return 0, errors.New("there is no evidence: load some with `almanac trust-index import FILE`")
	}
	if err := d.requireListed(ctx, set); err != nil {
		return 0, err
	}
	return lastImport, d.use(ctx, catalog.WithNeeds(catalog.Latest("trust_market").Name), set, lastImport, "")
}

// useRecorded prepares what a cycle recorded, for one subject, or for all if subject is empty.
func (d *deriver) useRecorded(ctx context.Context, cycle Cycle, subject string) error {
	used, err := d.warehouse.Bind(ctx, manifest.DefinitionSet{Fingerprint: cycle.DefinitionSet, Names: cycle.Definitions})
	if err != nil {
		return fmt.Errorf("trust cycle %d: %w", cycle.ID, err)
	}
	set, err := FindSet(ctx, d.warehouse, cycle.CoefficientSet)
	if err != nil {
		return err
	}
	return d.use(ctx, used.Bound, set, cycle.LastImportID, subject)
}

// requireListed refuses a set that would silently leave evidence out.
func (d *deriver) requireListed(ctx context.Context, set Set) error {
	unlisted, err := schema.One[string](ctx, d.warehouse, sql.Query("trust/unlisted"), set.FamilyNames(), set.Sources, set.TierNames())
	if unlisted != "" {
		return faultf("the evidence has the %s, which the coefficient set %s does not list: name a set that does with --coefficients", unlisted, set.Name)
	}
	return err
}

func (d *deriver) use(ctx context.Context, rules sql.Catalog, set Set, lastImport int, subject string) error {
	d.rules = rules
	if err := d.Advance(ctx, nil); err != nil {
		return err
	}
	given := map[string][]schema.Row{
		"settings": {{len(set.Sources), set.Burst.Hours, set.Burst.Threshold, set.Burst.Multiplier}}, "seen": {{lastImport, subject}},
		"families": nil, "tiers": nil, "bands": nil,
	}
	for name, family := range set.Families {
		given["families"] = append(given["families"], schema.Row{name, family.Weight, family.Decay, family.Floor})
	}
	for name, weight := range set.Tiers {
		given["tiers"] = append(given["tiers"], schema.Row{name, weight})
	}
	for name, lowest := range set.Bands {
		given["bands"] = append(given["bands"], schema.Row{name, lowest})
	}
	for table, rows := range given {
		if err := d.Give(ctx, table, rows); err != nil {
			return err
		}
	}
	return d.Use(ctx, rules, rules)
}

// cycle derives the next cycle, and lets visit read its tables.
func (d *deriver) cycle(ctx context.Context, at time.Time, visit func(Market) error) error {
	return d.derive(ctx, at, visit, "trust_scores")
}

// derive is cycle, but later cycles follow from this one only if its scores are carried.
func (d *deriver) derive(ctx context.Context, at time.Time, visit func(Market) error, carried ...string) error {
	if err := d.Give(ctx, "cycle", []schema.Row{{at}}); err != nil {
		return err
	}
	if err := d.Make(ctx, "trust_market"); err != nil {
		return err
	}
	market, err := schema.One[Market](ctx, d.DB, "FROM trust_market")
	if err != nil {
		return err
	}
	if err := visit(market); err != nil {
		return err
	}
	// The items are the same at any reference time.
	return d.Advance(ctx, carried, "trust_items")
}
