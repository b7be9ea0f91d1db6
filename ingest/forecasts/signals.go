package forecasts

import (
	"cmp"
	"context"
	"fmt"

	"almanac/ingest/table"
	"almanac/schema"
)

// ReadSignals checks a file of question_id, signal and delta, and gives the name of a temporary table that holds it.
func ReadSignals(ctx context.Context, db *schema.DB, source table.Source) (string, error) {
	file, err := open(ctx, db, source)
	if err != nil {
		return "", err
	}
	defer file.Close()
	question, noQuestion := file.Require("question_id")
	signal, noSignal := file.Require("signal")
	delta, noDelta := file.Require("delta")
	if err := cmp.Or(noQuestion, noSignal, noDelta); err != nil {
		return "", err
	}
	err = refuseFirst(ctx, file, []rule{
		{question, question.Text() + " IS NULL", "the question's id"},
		{signal, signal.Text() + " IS NULL", "the signal's name"},
		{delta, fmt.Sprintf("%s IS NOT NULL AND (abs(%s) <= 1) IS NOT TRUE", delta.Value(), delta.Fraction()), "a shift of probability from -1 to 1, or a percentage such as 3%"},
	})
	if err != nil {
		return "", err
	}
	name := schema.FunctionName("signals")
	err = db.Exec(ctx, fmt.Sprintf(`
		CREATE TEMP TABLE %s AS
		SELECT min(row_number) AS first_row, %s AS question_id, %s AS signal, coalesce(%s, 0) AS delta FROM %s GROUP BY ALL`,
		name, label(question), label(signal), delta.Fraction(), file.Relation))
	if err != nil {
		return "", file.Explain(err)
	}
	if rows, err := schema.One[int](ctx, db, "SELECT count(*) FROM "+name); err != nil || rows == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s: found no signals", file.Name))
	}
	if err := refuseTwoSpellings(ctx, db, file, name, "signal"); err != nil {
		return "", err
	}
	return name, file.Refuse(ctx, delta,
		"row_number IN (SELECT first_row FROM "+name+" QUALIFY first_row > min(first_row) OVER (PARTITION BY question_id, signal))",
		"one delta for each question and signal, but an earlier row gives another")
}
