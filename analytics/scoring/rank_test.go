package scoring

import (
	"fmt"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

func TestRanksArePlaces(t *testing.T) {
	board := Board{Questions: 1}
	for i, defeats := range []int{0, 0, 2, 2, 3, 5} {
		name := fmt.Sprint(i)
		board.Standings = append(board.Standings, Standing{Scores: schema.Scores{Predictor: name}})
		board.Comparisons = append(board.Comparisons, schema.Comparison{A: name})
		for range defeats {
			board.Comparisons = append(board.Comparisons, schema.Comparison{A: name, Difference: 0.1})
		}
	}
	board.rank()
	var ranks []int
	for _, standing := range board.Standings {
		ranks = append(ranks, standing.Rank)
	}
	testkit.Equal(t, "ranks", fmt.Sprint(ranks), "[1 1 3 3 5 6]")
}
