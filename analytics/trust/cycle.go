package trust

import (
	"context"
	"fmt"
	"time"

	"almanac/internal/text"
	"almanac/schema"
)

// Market sums up the subjects of one cycle.
type Market struct {
	Subjects int     `json:"n_subjects"`
	Items    int     `json:"n_items"`
	Index    float64 `json:"market_index"`
	Spread   float64 `json:"spread"`
	Lowest   float64 `json:"lowest"`
	Highest  float64 `json:"highest"`
	Floor    float64 `json:"market_floor"`
}

// Cycle is a row of the view trust_cycles.
type Cycle struct {
	ID                     int       `json:"cycle_id"`
	ReferenceTime          time.Time `json:"reference_time"`
	RecordedAt             time.Time `json:"recorded_at"`
	LastImportID           int       `json:"last_import_id"`
	CoefficientSet         string    `json:"coefficient_set"`
	CoefficientFingerprint string    `json:"coefficient_fingerprint"`
	Definitions            []string  `json:"definitions"`
	DefinitionSet          string    `json:"definition_set"`
	Market
}

// Score is one subject in one cycle, stored or projected.
type Score struct {
	Subject       string    `json:"subject"`
	ReferenceTime time.Time `json:"reference_time"`
	Index         float64   `json:"index_value"`
	Band          string    `json:"band"`
	Confidence    float64   `json:"confidence"`
	Raw           float64   `json:"raw_index"`
	Floor         float64   `json:"floor_index"`
	Items         int       `json:"n_items"`
	Families      int       `json:"n_families"`
	Sources       int       `json:"n_sources"`
}

// lastCycle has the ID 0 if there is none.
func lastCycle(ctx context.Context, db *schema.DB) (Cycle, error) {
	return schema.One[Cycle](ctx, db, "FROM trust.cycles ORDER BY cycle_id DESC LIMIT 1")
}

// MakeCycle computes and stores the index of every subject with evidence at the reference time.
func MakeCycle(ctx context.Context, db *schema.DB, set Set, at time.Time) (Cycle, error) {
	cycle, err := makeCycle(ctx, db, set, at)
	detail := fmt.Sprintf("cycle %d at %s, %s", cycle.ID, text.Time(at), text.Count(cycle.Subjects, "subject"))
	return cycle, db.Logged(ctx, "trust cycle", detail, err)
}

func makeCycle(ctx context.Context, db *schema.DB, set Set, at time.Time) (Cycle, error) {
	last, err := lastCycle(ctx, db)
	switch {
	case err != nil:
		return Cycle{}, err
	case last.ID > 0 && !at.After(last.ReferenceTime):
		return Cycle{}, fmt.Errorf("found the reference time %s, wanted one after cycle %d's, %s", text.Time(at), last.ID, text.Time(last.ReferenceTime))
	case at.After(db.Options.Clock()):
		// One mistyped year would block every cycle until then.
		return Cycle{}, fmt.Errorf("found the reference time %s, which is in the future; `almanac trust-index project` looks ahead", text.Time(at))
	}
	c := Cycle{ID: last.ID + 1, ReferenceTime: at, RecordedAt: db.Options.Clock(), CoefficientSet: set.Name, CoefficientFingerprint: set.Fingerprint}
	err = withDeriver(ctx, db, last.ID, func(d *deriver) (err error) {
		if c.LastImportID, err = d.useCurrent(ctx, set); err != nil {
			return err
		}
		c.Definitions, c.DefinitionSet = d.rules.Names(), d.rules.Fingerprint()
		return d.cycle(ctx, at, func(market Market) error {
			c.Market = market
			return d.Transact(ctx, func() error { return d.freeze(ctx, c, set) })
		})
	})
	return c, err
}

func (d *deriver) freeze(ctx context.Context, c Cycle, set Set) error {
	if c.Subjects == 0 {
		return fmt.Errorf("all the evidence is later than the reference time %s, so there is nothing to score", text.Time(c.ReferenceTime))
	}
	if err := keep(ctx, d.DB, set); err != nil {
		return err
	}
	if err := d.Exec(ctx, "INSERT INTO almanac.trust.scores BY NAME SELECT ?::INTEGER AS cycle_id, * FROM trust_scores", c.ID); err != nil {
		return err
	}
	return d.Append("trust.cycles", []schema.Row{{
		c.ID, c.ReferenceTime, c.RecordedAt, c.LastImportID, c.CoefficientSet, c.CoefficientFingerprint, c.Definitions, c.DefinitionSet,
		c.Subjects, c.Items, c.Index, c.Spread, c.Lowest, c.Highest, c.Floor,
	}})
}
