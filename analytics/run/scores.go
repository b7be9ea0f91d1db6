package run

import (
	"context"
	"strings"

	"almanac/analytics/derive"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// scoreRollups are those that scores and the site read. They need no definition of a run.
var scoreRollups = strings.Fields(`timelines waiting run_tallies control_tallies tallies levels level_totals kind_bins
	verdicts scoreboards subject_briers day_moments skill_moments`)

// FillScoreRollups is FillRollups for a warehouse that has its runs' frozen rows, but not their definitions.
func FillScoreRollups(ctx context.Context, db *schema.DB, runs []manifest.Run) error {
	p, totals := Frozen(runs), sql.AllRollups().Totals.Named(scoreRollups...).Names()
	return derive.With(ctx, db, p.given(), func(e *derive.Engine) error {
		for len(runs) > 0 {
			span := p.firstSpan(runs)
			runs, p.set = runs[len(span):], nil
			for _, name := range span[0].Predictors {
				p.set = append(p.set, sql.Definition{Name: name, Role: sql.Predictor})
			}
			if err := p.describe(ctx, e, span); err != nil {
				return err
			}
			if err := makeRollups(ctx, e, scoreRollups...); err != nil {
				return err
			}
			if err := e.Exec(ctx, storing(inWarehouse, scoreRollups)); err != nil {
				return err
			}
			if err := e.Advance(ctx, totals); err != nil {
				return err
			}
		}
		return nil
	})
}
