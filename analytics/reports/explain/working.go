package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// Working is how a predictor of several steps came to a probability.
type Working struct {
	Predictor string  `json:"predictor"`
	Counts    []Count `json:"counts"`
	// Values are the columns that it named, in order, and end with the probability as it is worked out now.
	Values []Value `json:"values"`
}

// Count is what one call of counts_v1 gave.
type Count struct {
	Call string `json:"call"`
	// Group is the values of its arguments for this capsule.
	Group string  `json:"group"`
	N     float64 `json:"n"`
	S     float64 `json:"s"`
	// Brier is nil unless the call names a forecast.
	Brier *float64 `json:"brier,omitzero"`
}

// Value is one column of a predictor's WITH.
type Value struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// addWorking takes the capsule through the predictor's rounds, with the counts that its run was given.
func (r *Reaction) addWorking(ctx context.Context, db *schema.DB, predictor string, plan sql.Plan, inputs string) error {
	w := Working{Predictor: predictor}
	counted := func(round int) string { return fmt.Sprint("counted_", round) }
	for n, round := range plan {
		if len(round.Calls) == 0 {
			continue
		}
		var keys, columns []string
		for _, call := range round.Calls {
			keys = append(keys, fmt.Sprintf("{'call': %d, 'key': key_%[1]d}", call.Number))
			columns = append(columns, fmt.Sprintf("any_value({'n': n, 's': s, 'brier': brier}) FILTER (call = %d) AS %s", call.Number, call.Column()))
		}
		asked := fmt.Sprintf("SELECT unnest([%s], recursive := true) FROM (%s)", strings.Join(keys, ", "), plan.Keys(n, inputs, counted))
		err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE given AS FROM rollup.counts SEMI JOIN ("+asked+") USING (call, key) WHERE run_id = ? AND predictor = ?", r.RunID, predictor)
		if err != nil {
			return err
		}
		if err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE "+counted(n)+" AS SELECT "+strings.Join(columns, ", ")+" FROM given"); err != nil {
			return err
		}
		given, err := schema.Rows[Count](ctx, db, `SELECT key AS "group", n, s, brier FROM given ORDER BY call`)
		if err != nil {
			return err
		}
		if len(given) != len(round.Calls) {
			return fmt.Errorf("found %d of its %d counts in the rollups; `almanac replay` says what differs", len(given), len(round.Calls))
		}
		for i, call := range round.Calls {
			if given[i].Call = call.Text; call.Forecast == "NULL" {
				given[i].Brier = nil
			}
		}
		w.Counts = append(w.Counts, given...)
	}
	for n := range plan {
		values, err := schema.Rows[Value](ctx, db, fmt.Sprintf(sql.Query("explain/values"), plan.Rows(n+1, inputs, counted), inputs))
		if err != nil {
			return err
		}
		for _, value := range values {
			if !slices.Contains(w.Values, value) {
				w.Values = append(w.Values, value)
			}
		}
	}
	r.Workings = append(r.Workings, w)
	return nil
}
