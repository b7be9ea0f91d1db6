// Package scoring reports on scores: the scoreboard, backtests, and the
// council, stakes and signals. Every figure comes from the SQL in sql/scores and sql/forecasts.
package scoring

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// Capsules is the forecast set of the warehouse's own predictions.
const Capsules = "capsules"

// requireSet requires a forecast set, and that each of the predictors has a forecast in it.
func requireSet(ctx context.Context, db *schema.DB, set string, predictors ...string) error {
	known, err := schema.Rows[string](ctx, db, sql.Query("scoring/predictors"), set)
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
