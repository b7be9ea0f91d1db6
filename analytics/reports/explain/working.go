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
func (r *Reaction) addWorking(ctx context.Context, db *schema.DB, predictor string, plan sql.Plan, inputs inputColumns) error {
	w, rows := Working{Predictor: predictor}, inputs.query()
	for n := range plan {
		round, worked := plan[n:n+1], fmt.Sprint("worked_", n)
		if err := w.addCounts(ctx, db, r.RunID, round, rows); err != nil {
			return err
		}
		if err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE "+worked+" AS "+round.Rows(1, rows, func(int) string { return "counted" })); err != nil {
			return err
		}
		rows = "FROM " + worked
		values, err := schema.Rows[Value](ctx, db, sql.Query("explain/values"), worked)
		if err != nil {
			return err
		}
		for _, value := range values {
			if !slices.Contains(inputs, value.Name) && !slices.Contains(w.Values, value) {
				w.Values = append(w.Values, value)
			}
		}
	}
	r.Workings = append(r.Workings, w)
	return nil
}

// addCounts looks up what one round's calls were given, and leaves that in the table counted.
func (w *Working) addCounts(ctx context.Context, db *schema.DB, run int, round sql.Plan, rows string) error {
	calls := round[0].Calls
	if len(calls) == 0 {
		return nil
	}
	var keys, columns []string
	for _, call := range calls {
		keys = append(keys, fmt.Sprintf("{'call': %d, 'key': key_%[1]d}", call.Number))
		columns = append(columns, fmt.Sprintf("any_value({'n': n, 's': s, 'brier': brier}) FILTER (call = %d) AS %s", call.Number, call.Column()))
	}
	asked := fmt.Sprintf("SELECT unnest([%s], recursive := true) FROM (%s)", strings.Join(keys, ", "), round.Keys(0, rows, nil))
	err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE given AS FROM rollup.counts SEMI JOIN ("+asked+") USING (call, key) WHERE run_id = ? AND predictor = ?", run, w.Predictor)
	if err != nil {
		return err
	}
	if err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE counted AS SELECT "+strings.Join(columns, ", ")+" FROM given"); err != nil {
		return err
	}
	given, err := schema.Rows[Count](ctx, db, `SELECT key AS "group", n, s, brier FROM given ORDER BY call`)
	if err != nil {
		return err
	}
	if len(given) != len(calls) {
		return fmt.Errorf("found %d of its %d counts in the rollups; `almanac replay` says what differs", len(given), len(calls))
	}
	for i, call := range calls {
		if given[i].Call = call.Text; call.Forecast == "NULL" {
			given[i].Brier = nil
		}
	}
	w.Counts = append(w.Counts, given...)
	return nil
}
