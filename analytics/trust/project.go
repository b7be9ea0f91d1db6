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

// mostSteps bounds the cycles that are derived on the way to one date. So many steps of 5% leave no trace of those before them.
const mostSteps = 500

// Dates are those of a projection: Times, and Days after the latest cycle.
type Dates struct {
	Times []time.Time
	Days  []int
	// Pace is the time between the cycles on the way. Zero means the pace so far.
	Pace time.Duration
}

// Projection is the cycles that would follow the latest if no more evidence were imported.
type Projection struct {
	Scale                  string    `json:"scale"`
	ComputedAt             time.Time `json:"computed_at"`
	From                   Cycle     `json:"from_cycle"`
	CoefficientSet         string    `json:"coefficient_set"`
	CoefficientFingerprint string    `json:"coefficient_fingerprint"`
	PaceSeconds            float64   `json:"pace_seconds"`
	Cycles                 []Outlook `json:"cycles"`
}

// Outlook is one projected cycle.
type Outlook struct {
	ReferenceTime time.Time `json:"reference_time"`
	Market
	// Scores are in the order of the latest stored cycle's index.
	Scores []Score `json:"scores"`
}

// Project derives cycles at a steady pace, and reports what one on each date would give. It stores nothing.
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
	pace := dates.Pace
	if pace == 0 {
		if pace, err = paceSoFar(ctx, db); err != nil {
			return p, err
		}
	}
	p.PaceSeconds = pace.Seconds()
	err = withDeriver(ctx, db, last.ID, func(d *deriver) error {
		if _, err := d.useCurrent(ctx, set); err != nil {
			return err
		}
		if err := d.Exec(ctx, sql.Query("trust/shown"), of.Subject, schema.Null(int64(of.Limit))); err != nil {
			return err
		}
		reached := last.ReferenceTime
		for _, at := range times {
			for _, reached = range stepsBefore(at, reached, pace) {
				if err := d.cycle(ctx, reached, func(Market) error { return nil }); err != nil {
					return err
				}
			}
			// Showing a date must not change what later ones show.
			err := d.derive(ctx, at, func(market Market) error {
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

// paceSoFar is the median time between the stored cycles, or a day while there is only one.
func paceSoFar(ctx context.Context, db *schema.DB) (time.Duration, error) {
	micros, err := schema.One[int64](ctx, db, `
		SELECT quantile_disc(gap, 0.5) FROM (SELECT epoch_us(reference_time) - lag(epoch_us(reference_time)) OVER (ORDER BY cycle_id) AS gap FROM trust.cycles)`)
	return cmp.Or(time.Duration(micros)*time.Microsecond, 24*time.Hour), err
}

// stepsBefore gives the times of the cycles that follow one at from, and come before at.
func stepsBefore(at, from time.Time, pace time.Duration) (steps []time.Time) {
	n := (at.Sub(from) - 1) / pace
	for i := max(1, n-mostSteps+1); i <= n; i++ {
		steps = append(steps, from.Add(i*pace))
	}
	return steps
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
