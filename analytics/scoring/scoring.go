// Package scoring reports on scores: the scoreboard, backtests, and the
// council, stakes and signals. Every figure comes from the SQL in sql/scoring.
package scoring

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
)

// Capsules is the forecast set of the warehouse's own predictions.
const Capsules = "capsules"

// Scores are one predictor's scores. Nil means undefined.
type Scores struct {
	Predictor         string   `json:"predictor"`
	N                 int      `json:"n"`
	BaseRate          float64  `json:"base_rate"`
	Brier             float64  `json:"brier"`
	LogLoss           float64  `json:"log_loss"`
	CertainMisses     int      `json:"certain_misses"`
	Reliability       float64  `json:"reliability"`
	Resolution        float64  `json:"resolution"`
	Uncertainty       float64  `json:"uncertainty"`
	BinnedReliability float64  `json:"binned_reliability"`
	BinnedResolution  float64  `json:"binned_resolution"`
	BinnedRemainder   float64  `json:"binned_remainder"`
	AUC               *float64 `json:"auc"`
	Skill             *float64 `json:"skill"`
}

// Comparison is a's mean Brier score minus b's, on the questions that both answered.
type Comparison struct {
	A          string   `json:"predictor_a"`
	B          string   `json:"predictor_b"`
	N          int      `json:"n"`
	Difference float64  `json:"brier_difference"`
	Low        *float64 `json:"ci_low"`
	High       *float64 `json:"ci_high"`
	// Verdict is better, worse or undecided.
	Verdict string `json:"verdict"`
}

//go:embed queries/*.sql
var queries embed.FS

func query(name string) string {
	text, err := queries.ReadFile("queries/" + name + ".sql")
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}

// requireSet requires a forecast set, and that each of the predictors has a forecast in it.
func requireSet(ctx context.Context, db *schema.DB, set string, predictors ...string) error {
	known, err := schema.Rows[string](ctx, db, `
		SELECT forecaster FROM forecast.forecasts WHERE forecast_set = $1 AND $1 <> 'capsules'
		UNION SELECT unnest(list_append(predictors, 'published')) FROM store.known_runs WHERE $1 = 'capsules'
		ORDER BY ALL`, set)
	if err != nil {
		return err
	}
	if len(known) == 0 && set != Capsules {
		sets, err := schema.Rows[string](ctx, db, "SELECT forecast_set FROM forecast.forecasts UNION SELECT 'capsules' ORDER BY ALL")
		if err != nil {
			return err
		}
		return fmt.Errorf("found no forecast set %q, wanted one of: %s", set, strings.Join(sets, ", "))
	}
	for _, predictor := range predictors {
		if !slices.Contains(known, predictor) {
			return fmt.Errorf("found no predictor %q in %s, wanted one of: %.400s", predictor, set, strings.Join(known, ", "))
		}
	}
	return nil
}
