package scoring

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/schema"
	"almanac/sql"
)

// Board is a forecast set's scoreboard, ranked.
type Board struct {
	Set string `json:"forecast_set"`
	// Questions counts those that resolved and that anyone answered.
	Questions int `json:"questions"`
	// Warm counts those of the capsules that ranks, skill and verdicts rest on.
	Warm      int        `json:"warm_questions,omitzero"`
	Standings []Standing `json:"scoreboard"`
	// Comparisons has every ordered pair with a question in common.
	Comparisons []schema.Comparison `json:"comparisons"`
	// Timing has the capsules' live predictions and hindcasts apart.
	Timing []PartScores `json:"by_hindcast,omitzero"`
	By     string       `json:"by,omitzero"`
	Parts  []PartScores `json:"parts,omitzero"`
}

// RestsOnHindcasts says that no warm prediction was live. A backtest has none, since its predictor was chosen afterwards.
func (b Board) RestsOnHindcasts() bool {
	return b.Set == Capsules && !slices.ContainsFunc(b.Timing, func(s PartScores) bool { return s.Part == "live" && s.NWarm > 0 })
}

// Standing is a predictor's scores and its place.
type Standing struct {
	// Rank is its place by how many did better on the questions shared with them; 0 if it shares none.
	Rank int `json:"rank,omitzero"`
	schema.Scores
	// Coverage is the share of the board's questions that it answered.
	Coverage float64 `json:"coverage"`
	// Reference compares it with the no-skill reference. It is nil for the reference itself.
	Reference *schema.Comparison `json:"against_reference"`
}

// PartScores are the scores on one kind, day or group.
type PartScores struct {
	Part string `json:"part"`
	schema.Scores
}

// Score reads a set's board, and its scores by kind, day or group unless by is empty.
func Score(ctx context.Context, db *schema.DB, set, by string) (Board, error) {
	if err := requireSet(ctx, db, set); err != nil {
		return Board{}, err
	}
	if set == Capsules {
		return scoreCapsules(ctx, db, by)
	}
	return scoreImported(ctx, db, set, by)
}

func scoreCapsules(ctx context.Context, db *schema.DB, by string) (Board, error) {
	board, err := capsuleBoard(ctx, db,
		"SELECT * EXCLUDE (forecast_set) FROM scoreboard WHERE forecast_set = 'capsules'",
		"SELECT * EXCLUDE (forecast_set) FROM comparisons WHERE forecast_set = 'capsules'")
	if err != nil {
		return board, err
	}
	board.Timing, err = schema.Rows[PartScores](ctx, db, schema.PlannedOnce+" ORDER BY part DESC, brier, predictor",
		"SELECT if(is_hindcast, 'hindcast', 'live') AS part, * EXCLUDE (forecast_set, is_hindcast) FROM scoreboard_by_hindcast")
	if board.By = by; by != "" && err == nil {
		board.Parts, err = schema.Rows[PartScores](ctx, db, fmt.Sprintf(
			"SELECT %s::VARCHAR AS part, * EXCLUDE (forecast_set, %[1]s) FROM %s WHERE forecast_set = 'capsules' ORDER BY part, brier, predictor", schema.Identifier(by), schema.Identifier("scoreboard_by_"+by)))
	}
	return board, err
}

func capsuleBoard(ctx context.Context, db *schema.DB, scoreboard, comparisons string) (board Board, err error) {
	board.Set = Capsules
	if board.Standings, err = schema.Rows[Standing](ctx, db, schema.PlannedOnce, scoreboard); err != nil {
		return board, err
	}
	if board.Comparisons, err = schema.Rows[schema.Comparison](ctx, db, schema.PlannedOnce+" ORDER BY predictor_a, predictor_b", comparisons); err != nil {
		return board, err
	}
	for i, standing := range board.Standings {
		for _, c := range board.Comparisons {
			if c.A == standing.Predictor && isReference(c.B) && !isReference(c.A) {
				board.Standings[i].Reference = &c
			}
		}
		board.Questions, board.Warm = max(board.Questions, standing.N), max(board.Warm, standing.NWarm) // the published series answers for every capsule
	}
	board.rank()
	return board, nil
}

func isReference(predictor string) bool { return strings.HasPrefix(predictor, "kind-base-rate/") }

func scoreImported(ctx context.Context, db *schema.DB, set, by string) (board Board, err error) {
	board = Board{Set: set, By: by}
	scores := sql.Query("scoring/imported_scores")
	if board.Standings, err = schema.Rows[Standing](ctx, db, fmt.Sprintf(sql.Query("scoring/imported_standings"), scores), set, ""); err != nil {
		return board, err
	}
	if board.Questions, err = schema.One[int](ctx, db, "SELECT count(DISTINCT question_id) FROM forecast.imported_scores WHERE part = ?", set); err != nil {
		return board, err
	}
	if board.Comparisons, err = schema.Rows[schema.Comparison](ctx, db, sql.Query("scoring/imported_comparisons"), set); err != nil {
		return board, err
	}
	if board.rank(); by != "" {
		board.Parts, err = schema.Rows[PartScores](ctx, db, scores, set, by)
	}
	return board, err
}

// rank orders the standings by their comparisons, since scores over different questions cannot be ranked.
func (b *Board) rank() {
	byName := map[string]*Standing{}
	for i := range b.Standings {
		standing := &b.Standings[i]
		standing.Coverage, byName[standing.Predictor] = float64(standing.N)/float64(b.Questions), standing
	}
	for _, c := range b.Comparisons {
		standing := byName[c.A]
		if standing.Rank = max(standing.Rank, 1); c.Difference > 0 {
			standing.Rank++
		}
	}
	unranked := len(b.Standings) + 1
	slices.SortFunc(b.Standings, func(x, y Standing) int {
		return cmp.Or(cmp.Compare(cmp.Or(x.Rank, unranked), cmp.Or(y.Rank, unranked)), cmp.Compare(x.Brier, y.Brier), cmp.Compare(x.Predictor, y.Predictor))
	})
	// So far a rank is 1 plus the defeats. Pairs share different questions, so those can come to 1, 1, 3, 3, 4, which are no places.
	previous, place := 0, 0
	for i := range b.Standings {
		if standing := &b.Standings[i]; standing.Rank > 0 {
			if standing.Rank != previous {
				previous, place = standing.Rank, i+1
			}
			standing.Rank = place
		}
	}
}
