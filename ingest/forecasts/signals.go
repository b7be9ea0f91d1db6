package forecasts

import (
	"cmp"
	"context"
	"fmt"

	"almanac/ingest/table"
	"almanac/schema"
	"almanac/sql"
)

// Signals is a file of question_id, signal and delta.
type Signals struct {
	// Table is the temporary table that holds it.
	Table   string
	Reading table.Reading
}

// ReadSignals checks a file of signals on a set's questions.
func ReadSignals(ctx context.Context, db *schema.DB, source table.Source, options table.Options, set string) (signals Signals, err error) {
	only, err := source.Only()
	if err != nil {
		return signals, err
	}
	file, err := options.Open(ctx, db, only.Path, only.Name)
	if err != nil {
		return signals, err
	}
	defer file.Close()
	question, noQuestion := file.Require("question_id")
	signal, noSignal := file.Require("signal")
	delta, noDelta := file.Require("delta")
	if err := cmp.Or(noQuestion, noSignal, noDelta); err != nil {
		return signals, err
	}
	err = refuseFirst(ctx, file, []rule{
		{question, question.Text() + " IS NULL", "the question's id"},
		{signal, signal.Text() + " IS NULL", "the signal's name"},
		{delta, fmt.Sprintf("%s IS NOT NULL AND (abs(%s) <= 1) IS NOT TRUE", delta.Value(), delta.Fraction()), "a shift of probability from -1 to 1, or a percentage such as 3%"},
	})
	if err != nil {
		return signals, err
	}
	name := schema.FunctionName("signals")
	err = db.Exec(ctx, fmt.Sprintf(`
		CREATE TEMP TABLE %s AS
		SELECT min(row_number) AS first_row, %s AS question_id, %s AS signal, coalesce(%s, 0) AS delta FROM %s GROUP BY ALL`,
		name, question.Label(), signal.Label(), delta.Fraction(), file.Relation))
	if err != nil {
		return signals, file.Explain(err)
	}
	if rows, err := schema.One[int](ctx, db, "SELECT count(*) FROM "+name); err != nil || rows == 0 {
		return signals, cmp.Or(err, fmt.Errorf("%s: found no signals", file.Name))
	}
	if err := refuseTwoSpellings(ctx, db, file.Name, name, "signal"); err != nil {
		return signals, err
	}
	if err := db.Exec(ctx, sql.Query("forecasts/held_spellings")); err != nil {
		return signals, err
	}
	err = db.Exec(ctx, fmt.Sprintf(`
		UPDATE %s SET question_id = held FROM held_spellings((SELECT list(DISTINCT question_id) FROM %[1]s),
			(SELECT list(DISTINCT question_id) FROM forecast.forecasts WHERE forecast_set = ?)) WHERE question_id = given`, name), set)
	if err != nil {
		return signals, err
	}
	return Signals{name, file.Reading}, file.Refuse(ctx, delta,
		"row_number IN (SELECT first_row FROM "+name+" QUALIFY first_row > min(first_row) OVER (PARTITION BY question_id, signal))",
		"one delta for each question and signal, but an earlier row gives another")
}
