package trust

import (
	"context"
	"fmt"
	"slices"

	"almanac/analytics/derive"
	"almanac/schema"
)

// Replay derives every stored cycle again from the evidence that it saw, its coefficient set and its
// definitions, and gives their number. The limiter starts from replayed values, never stored ones.
// It writes nothing. A set or a definition that is missing or altered is an error.
func Replay(ctx context.Context, db *schema.DB, c *derive.Comparison) (int, error) {
	cycles, err := schema.Rows[Cycle](ctx, db, "FROM trust.cycles ORDER BY cycle_id")
	if err != nil {
		return 0, err
	}
	orphan, err := schema.One[int](ctx, db, "SELECT min(cycle_id) FROM trust.scores ANTI JOIN trust.cycles USING (cycle_id)")
	if orphan != 0 {
		return 0, faultf("trust cycle %d is missing, and its scores are stored", orphan)
	}
	if err != nil || len(cycles) == 0 {
		return 0, err
	}
	return len(cycles), withDeriver(ctx, db, 0, func(d *deriver) error {
		for i, cycle := range cycles {
			if i == 0 || !cycle.hasInputsOf(cycles[i-1]) {
				if err := d.useRecorded(ctx, cycle, ""); err != nil {
					return err
				}
			}
			if err := d.cycle(ctx, cycle.ReferenceTime, func(Market) error { return d.compare(ctx, c, cycle.ID) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c Cycle) hasInputsOf(other Cycle) bool {
	return c.LastImportID == other.LastImportID && c.CoefficientSet == other.CoefficientSet &&
		c.DefinitionSet == other.DefinitionSet && slices.Equal(c.Definitions, other.Definitions)
}

func (d *deriver) compare(ctx context.Context, c *derive.Comparison, cycleID int) error {
	for _, t := range []struct{ stored, replayed, columns, numbers string }{
		{"trust.scores", "trust_scores", "*", "subject, [index_value, raw_index, floor_index, confidence]"},
		{"trust.cycles", "trust_market", "cycle_id, n_subjects, n_items, market_index, spread, lowest, highest, market_floor", "cycle_id, [market_index, spread, lowest, highest, market_floor]"},
	} {
		stored := fmt.Sprintf("SELECT %s FROM almanac.%s WHERE cycle_id = %d", t.columns, t.stored, cycleID)
		replayed := fmt.Sprintf("SELECT %d AS cycle_id, * FROM %s", cycleID, t.replayed)
		if err := c.Compare(ctx, d.Engine, t.stored, stored, replayed); err != nil {
			return err
		}
		if err := c.Measure(ctx, d.Engine, "SELECT "+t.numbers+" FROM ("+stored+")", "SELECT "+t.numbers+" FROM ("+replayed+")"); err != nil {
			return err
		}
	}
	return nil
}
