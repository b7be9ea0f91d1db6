package trust

import (
	"context"
	"fmt"
	"math"
	"slices"

	"almanac/schema"
)

// maxListed bounds the differences that a replay lists; it counts them all.
const maxListed = 100

// Replayed compares the stored cycles with the same cycles derived again.
type Replayed struct {
	Cycles int `json:"cycles"`
	// Rows counts each cycle's subjects, and its market row.
	Rows           int     `json:"rows"`
	WorstDeviation float64 `json:"worst_deviation"`
	// Differing counts the rows that differ, and is 0 if all was reproduced exactly.
	Differing   int          `json:"differing"`
	Differences []Difference `json:"differences"`
}

// Difference is a row that was not reproduced. Stored or Replayed is empty where that side lacks the row.
type Difference struct {
	CycleID int `json:"cycle_id"`
	// Subject is empty for the market row.
	Subject  string `json:"subject"`
	Stored   string `json:"stored"`
	Replayed string `json:"replayed"`
}

// Replay derives every stored cycle again from the evidence that it saw, its
// coefficient set and its definitions. The limiter starts from replayed values,
// never stored ones. It writes nothing. A set or a definition that is missing
// or altered is an error.
func Replay(ctx context.Context, db *schema.DB) (Replayed, error) {
	r := Replayed{Differences: []Difference{}}
	cycles, err := schema.Rows[Cycle](ctx, db, "FROM trust.cycles ORDER BY cycle_id")
	if err != nil {
		return r, err
	}
	orphan, err := schema.One[int](ctx, db, "SELECT min(cycle_id) FROM trust.scores ANTI JOIN trust.cycles USING (cycle_id)")
	if orphan != 0 {
		return r, faultf("trust cycle %d is missing, and its scores are stored", orphan)
	}
	if err != nil || len(cycles) == 0 {
		return r, err
	}
	err = derive(ctx, db, 0, func(d *deriver) error {
		for i, cycle := range cycles {
			if i == 0 || !cycle.hasInputsOf(cycles[i-1]) {
				if err := d.useRecorded(ctx, cycle, ""); err != nil {
					return err
				}
			}
			market, err := d.step(ctx, cycle.ReferenceTime)
			if err != nil {
				return err
			}
			if err := r.compareScores(ctx, d.db, cycle.ID); err != nil {
				return err
			}
			r.compareMarket(cycle, market)
			r.Cycles++
		}
		return nil
	})
	r.Differences = r.Differences[:min(len(r.Differences), maxListed)]
	return r, err
}

func (c Cycle) hasInputsOf(other Cycle) bool {
	return c.LastImportID == other.LastImportID && c.CoefficientSet == other.CoefficientSet &&
		c.DefinitionSet == other.DefinitionSet && slices.Equal(c.Definitions, other.Definitions)
}

func (r *Replayed) compareScores(ctx context.Context, db *schema.DB, cycleID int) error {
	found, err := schema.One[Replayed](ctx, db, `
		WITH stored AS (
			SELECT * EXCLUDE (cycle_id), count(*) OVER (PARTITION BY subject) AS copies FROM trust.scores WHERE cycle_id = $1
		),
		replayed AS (SELECT *, 1::BIGINT AS copies FROM scores),
		compared AS (
			SELECT
				subject,
				stored IS DISTINCT FROM replayed AS differs,
				CASE WHEN differs AND stored.subject IS NOT NULL THEN stored::VARCHAR END AS stored_text,
				CASE WHEN differs AND replayed.subject IS NOT NULL THEN replayed::VARCHAR END AS replayed_text,
				greatest(
					abs(stored.index_value - replayed.index_value), abs(stored.raw_index - replayed.raw_index),
					abs(stored.floor_index - replayed.floor_index), abs(stored.confidence - replayed.confidence)
				) AS deviation
			FROM stored FULL JOIN replayed USING (subject)
		)
		SELECT
			count(*) AS rows,
			max(deviation) AS worst_deviation,
			count(*) FILTER (differs) AS differing,
			min_by({'cycle_id': $1, 'subject': subject, 'stored': stored_text, 'replayed': replayed_text}, subject, $2) FILTER (differs) AS differences
		FROM compared`, cycleID, maxListed)
	r.Rows += found.Rows
	r.Differing += found.Differing
	r.WorstDeviation = max(r.WorstDeviation, found.WorstDeviation)
	r.Differences = append(r.Differences, found.Differences...)
	return err
}

func (r *Replayed) compareMarket(stored Cycle, m Market) {
	r.Rows++
	if stored.Market == m {
		return
	}
	r.Differing++
	r.Differences = append(r.Differences, Difference{CycleID: stored.ID, Stored: fmt.Sprintf("%+v", stored.Market), Replayed: fmt.Sprintf("%+v", m)})
	for _, deviation := range []float64{stored.Index - m.Index, stored.Spread - m.Spread, stored.Lowest - m.Lowest, stored.Highest - m.Highest, stored.Floor - m.Floor} {
		r.WorstDeviation = max(r.WorstDeviation, math.Abs(deviation))
	}
}
