package scoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"almanac/analytics/definitions/onerow"
	"almanac/analytics/run"
	"almanac/internal/group"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

// MaxCandidates bounds a backtest, which notes who answered for a capsule in so many bits.
const MaxCandidates = 16

// Candidate is a predictor to try.
type Candidate struct {
	// Name is what the board calls it, and has no version as a stored one has. File is what errors call it.
	Name, File, Text string
}

// BacktestOptions say what to score.
type BacktestOptions struct {
	Candidates []Candidate
	// From leaves out the predictions of earlier cutoffs. Their outcomes are counted all the same.
	From   time.Time
	ByKind bool
	// spanCapsules keeps the memory for scoring the same for any length of history.
	spanCapsules int
}

// Backtest scores predictors over all history, beside the frozen ones. It writes
// nothing, and leaves the engine cut off from all files.
func Backtest(ctx context.Context, db *schema.DB, o BacktestOptions) (_ Board, err error) {
	if err := db.Exec(ctx, "ATTACH ':memory:' AS tried"); err != nil {
		return Board{}, err
	}
	defer func() { err = errors.Join(err, db.Exec(context.WithoutCancel(ctx), "DETACH tried")) }()
	if err := db.Sandbox(ctx); err != nil {
		return Board{}, err
	}
	if err := db.Exec(ctx, sql.Query("scoring/backtest_start")+"SET VARIABLE first_cutoff = ?::TIMESTAMPTZ", o.From); err != nil {
		return Board{}, err
	}
	for i, candidate := range o.Candidates {
		if err := answer(ctx, db, i, candidate); err != nil {
			return Board{}, fmt.Errorf("%s: %w", candidate.File, err)
		}
	}
	if err := scoreAnswers(ctx, db, cmp.Or(o.spanCapsules, 200_000)); err != nil {
		return Board{}, err
	}
	board, err := capsuleBoard(ctx, db, "FROM tried_scoreboard", "FROM tried_comparisons")
	if o.ByKind && err == nil {
		board.By = "kind"
		board.Parts, err = schema.Rows[PartScores](ctx, db, "FROM tried_kinds ORDER BY part, brier, predictor")
	}
	return board, err
}

// answer takes a candidate through the known runs, as they would have taken it, and keeps its probabilities.
func answer(ctx context.Context, db *schema.DB, number int, candidate Candidate) error {
	if err := onerow.CheckPredictor(ctx, db, candidate.Text, true); err != nil {
		return err
	}
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return err
	}
	const name = "your-predictor/1"
	linked, err := sql.Link(append(catalog.Of(sql.Macro), sql.Definition{Name: name, Role: sql.Predictor, Text: candidate.Text}))
	if err != nil {
		return err
	}
	runs, err := db.Runs(ctx)
	if err != nil {
		return err
	}
	known, err := schema.One[int](ctx, db, "SELECT count(*) FROM store.known_runs")
	if err != nil {
		return err
	}
	if runs = runs[:known]; known == 0 {
		runs = []manifest.Run{{}} // a mistake in the SQL is reported all the same
	}
	if err := db.Exec(ctx, "INSERT INTO tried.candidates VALUES (?, ?)", number, candidate.Name); err != nil {
		return err
	}
	return run.Try(ctx, db, runs, linked.Of(sql.Macro), linked.Of(sql.Predictor), func(span *schema.DB, answers []string) error {
		if err := span.Exec(ctx, "CREATE OR REPLACE TABLE candidate AS SELECT capsule_id, probability::DOUBLE AS probability FROM ("+answers[0]+")"); err != nil {
			return err
		}
		bad, err := schema.One[struct{ CapsuleID, Probability string }](ctx, span, fmt.Sprintf(sql.Query("definitions/bad_answer"), "candidate"))
		if err != nil {
			return err
		}
		if bad.CapsuleID != "" {
			return fmt.Errorf("found the probability %s for capsule %s, wanted one from 0 to 1; to abstain, leave the capsule out with WHERE", bad.Probability, bad.CapsuleID)
		}
		return span.Exec(ctx, "INSERT INTO tried.answers SELECT capsule_key, run_id, ?, probability FROM candidate JOIN named_inputs USING (capsule_id)", number)
	})
}

type day struct {
	Date     string
	Capsules int
}

func scoreAnswers(ctx context.Context, db *schema.DB, spanCapsules int) error {
	days, err := schema.Rows[day](ctx, db, `
		SELECT utc_date_v1(cutoff)::VARCHAR AS date, sum(n_reactions)::BIGINT AS capsules
		FROM store.known_runs JOIN rollup.run_tallies USING (run_id) GROUP BY date ORDER BY date`)
	if err != nil {
		return err
	}
	for _, span := range group.BySize(days, spanCapsules, func(d day) int { return d.Capsules }) {
		bounds := fmt.Sprintf("SET VARIABLE first_day = DATE '%s'; SET VARIABLE last_day = DATE '%s';", span[0].Date, span[len(span)-1].Date)
		if err := db.Exec(ctx, bounds+sql.Query("scoring/backtest_span")); err != nil {
			return err
		}
	}
	return nil
}
