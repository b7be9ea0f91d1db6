package scoring

import (
	"context"
	"fmt"
	"time"

	"almanac/schema"
	"almanac/sql"
)

// Curves are what a set's charts show, each predictor's in order.
type Curves struct {
	Points []Point
	Days   []DayScore
}

// Point is a row of the view calibration.
type Point struct {
	Predictor, Method                                              string
	ProbabilityLow, ProbabilityHigh, MeanProbability, ObservedRate float64
	N                                                              int
}

// DayScore is a predictor's Brier score on one day, and the reference's.
type DayScore struct {
	Predictor        string
	Day              time.Time
	N                int
	Brier, Reference float64
}

// ReadCurves gives a set's reliability diagrams and its scores over time.
func ReadCurves(ctx context.Context, db *schema.DB, set string) (curves Curves, err error) {
	curves.Points, err = schema.Rows[Point](ctx, db, "SELECT * EXCLUDE (forecast_set, point) FROM calibration WHERE forecast_set = ? ORDER BY predictor, method, point", set)
	if err != nil {
		return curves, err
	}
	curves.Days, err = schema.Rows[DayScore](ctx, db, sql.Query("scoring/over_time"), set)
	return curves, err
}

// Moment says which of a forecaster's forecasts on a question is scored. The zero value means the last.
type Moment struct {
	IsFirst bool
	// Lead asks for the last that was made at least so long before the question resolved.
	Lead time.Duration
}

// Choose makes the scores of imported sets on this connection those at the moment.
func (m Moment) Choose(ctx context.Context, db *schema.DB) error {
	at := "last"
	if m.IsFirst {
		at = "first"
	} else if m.Lead > 0 {
		at = fmt.Sprint(m.Lead.Microseconds(), " microseconds")
	}
	return db.Exec(ctx, "SET VARIABLE score_at = ?", at)
}
