package scoring

import (
	"context"
	"fmt"

	"almanac/analytics/definitions/onerow"
	"almanac/internal/group"
	"almanac/schema"
	"almanac/sql"
)

// Candidate is what a backtest's board calls the predictor that is tried. A stored one always has a version.
const Candidate = "backtest"

// Backtest scores a predictor's SQL over all history, beside the frozen ones. It writes
// nothing, and leaves the engine cut off from all files.
func Backtest(ctx context.Context, db *schema.DB, text string) (Board, error) {
	// Spans of this size keep its memory the same for any length of history.
	return backtestInSpans(ctx, db, text, 200_000)
}

func backtestInSpans(ctx context.Context, db *schema.DB, text string, spanCapsules int) (Board, error) {
	if err := onerow.CheckPredictor(ctx, db, text, true); err != nil {
		return Board{}, err
	}
	if err := db.Sandbox(ctx); err != nil {
		return Board{}, err
	}
	if err := db.Exec(ctx, "SET VARIABLE candidate = "+schema.Literal(Candidate)+";\n"+sql.Query("scoring/backtest_start")); err != nil {
		return Board{}, err
	}
	days, err := schema.Rows[day](ctx, db, `
		SELECT utc_date_v1(cutoff)::VARCHAR AS date, sum(n_reactions)::BIGINT AS capsules
		FROM store.known_runs JOIN rollup.run_tallies USING (run_id) GROUP BY date ORDER BY date`)
	if err != nil {
		return Board{}, err
	}
	if len(days) == 0 {
		days = []day{{Date: "1970-01-01"}} // a mistake in the SQL is reported all the same
	}
	for _, span := range group.BySize(days, spanCapsules, func(d day) int { return d.Capsules }) {
		if err := trySpan(ctx, db, sql.Body(text), span); err != nil {
			return Board{}, err
		}
	}
	return capsuleBoard(ctx, db, "FROM tried_scoreboard", "FROM tried_comparisons")
}

type day struct {
	Date     string
	Capsules int
}

func trySpan(ctx context.Context, db *schema.DB, predictor string, span []day) error {
	err := db.Exec(ctx, fmt.Sprintf(`
		SET VARIABLE first_day = DATE '%s'; SET VARIABLE last_day = DATE '%s';
		CREATE OR REPLACE TEMP TABLE candidate AS SELECT capsule_id, probability::DOUBLE AS probability FROM query(%s)`,
		span[0].Date, span[len(span)-1].Date, schema.Literal(predictor)))
	if err != nil {
		return err
	}
	bad, err := schema.One[struct{ CapsuleID, Probability string }](ctx, db, fmt.Sprintf(sql.Query("definitions/bad_answer"), "candidate"))
	if err != nil {
		return err
	}
	if bad.CapsuleID != "" {
		return fmt.Errorf("found the probability %s for capsule %s, wanted one from 0 to 1; to abstain, leave the capsule out with WHERE", bad.Probability, bad.CapsuleID)
	}
	return db.Exec(ctx, sql.Query("scoring/backtest_span"))
}
