package scoring

import (
	"context"
	"fmt"

	"almanac/analytics/onerow"
	"almanac/schema"
	"almanac/sql"
)

// Candidate is what a backtest's board calls the predictor that is tried. A stored one always has a version.
const Candidate = "backtest"

// Backtest scores a predictor's SQL over all history, beside the frozen ones. It writes
// nothing, and leaves the engine cut off from all files.
func Backtest(ctx context.Context, db *schema.DB, text string) (Board, error) {
	if err := onerow.CheckPredictor(ctx, db, text, true); err != nil {
		return Board{}, err
	}
	if err := db.Sandbox(ctx); err != nil {
		return Board{}, err
	}
	err := db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE candidate AS SELECT capsule_id, probability::DOUBLE AS probability FROM query("+schema.Literal(sql.Statements(text)[0])+")")
	if err != nil {
		return Board{}, err
	}
	bad, err := schema.One[struct{ CapsuleID, Found string }](ctx, db, `
		SELECT capsule_id, coalesce(probability::VARCHAR, 'NULL') AS found FROM candidate WHERE (probability BETWEEN 0 AND 1) IS NOT TRUE ORDER BY capsule_id LIMIT 1`)
	if err != nil {
		return Board{}, err
	}
	if bad.CapsuleID != "" {
		return Board{}, fmt.Errorf("found the probability %s for capsule %s, wanted one from 0 to 1; to abstain, leave the capsule out with WHERE", bad.Found, bad.CapsuleID)
	}
	if err := db.Exec(ctx, "SET VARIABLE candidate = "+schema.Literal(Candidate)+";\n"+query("backtest")); err != nil {
		return Board{}, err
	}
	return capsuleBoard(ctx, db, "FROM tried_scoreboard", "FROM tried_comparisons")
}
