package trust

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"almanac/internal/text"
	"almanac/schema"
	"almanac/sql"
)

// MaxDates bounds a projection.
const MaxDates = 1000

// Dates are those of a projection: Times, and Days after the latest cycle.
type Dates struct {
	Times []time.Time
	Days  []int
}

// Projection is the cycles that would follow the latest if no more evidence were imported.
type Projection struct {
	Scale                  string    `json:"scale"`
	ComputedAt             time.Time `json:"computed_at"`
	From                   Cycle     `json:"from_cycle"`
	CoefficientSet         string    `json:"coefficient_set"`
	CoefficientFingerprint string    `json:"coefficient_fingerprint"`
	Cycles                 []Outlook `json:"cycles"`
}

// Outlook is one projected cycle.
type Outlook struct {
	ReferenceTime time.Time `json:"reference_time"`
	Market
	// Scores are in the order of the latest stored cycle's index.
	Scores []Score `json:"scores"`
}

// Project derives a cycle for each date in turn, and stores nothing.
func Project(ctx context.Context, db *schema.DB, set Set, dates Dates, of Selection) (Projection, error) {
	last, err := lastCycle(ctx, db)
	if err != nil || last.ID == 0 {
		return Projection{}, cmp.Or(err, errNoCycle)
	}
	p := Projection{Scale: Scale, ComputedAt: db.Options.Clock(), From: last, CoefficientSet: set.Name, CoefficientFingerprint: set.Fingerprint}
	times, err := dates.after(last)
	if err == nil && of.Subject != "" {
		err = requireSubject(ctx, db, of.Subject)
	}
	if err != nil {
		return p, err
	}
	err = withDeriver(ctx, db, last.ID, func(d *deriver) error {
		if _, err := d.useCurrent(ctx, set); err != nil {
			return err
		}
		if err := d.Exec(ctx, sql.Query("trust/shown"), of.Subject, schema.Null(int64(of.Limit))); err != nil {
			return err
		}
		for _, at := range times {
			err := d.cycle(ctx, at, func(market Market) error {
				scores, err := schema.Rows[Score](ctx, d.DB, "SELECT * EXCLUDE (rank) FROM cycle, trust_scores JOIN shown USING (subject) ORDER BY rank DESC NULLS LAST, subject")
				p.Cycles = append(p.Cycles, Outlook{at, market, scores})
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return p, err
}

// after gives the distinct times in order.
func (d Dates) after(last Cycle) ([]time.Time, error) {
	times := slices.Clone(d.Times)
	for _, days := range d.Days {
		times = append(times, last.ReferenceTime.UTC().AddDate(0, 0, days))
	}
	slices.SortFunc(times, time.Time.Compare)
	times = slices.CompactFunc(times, time.Time.Equal)
	switch {
	case len(times) == 0 || len(times) > MaxDates:
		return nil, fmt.Errorf("found %d dates, wanted from 1 to %d", len(times), MaxDates)
	case !times[0].After(last.ReferenceTime):
		return nil, fmt.Errorf("found the date %s, wanted one after cycle %d's, %s", text.Time(times[0]), last.ID, text.Time(last.ReferenceTime))
	}
	return times, nil
}
