package publish

import (
	"fmt"
	"testing"

	"almanac/internal/testkit"
)

func TestWhereCommitsAreCut(t *testing.T) {
	for limit, wanted := range map[int]string{12: "[12]", 11: "[5 7]", 7: "[5 7]", 6: "[5 4 3]", 3: "[3 2 3 1 3]", 1: "[1 1 1 1 1 1 1 1 1 3]"} {
		var sizes []int
		for p := (plan{early: make([]change, 5), late: make([]change, 4), last: make([]change, 3)}); p.count() > 0; {
			var next []change
			next, p = p.cut(limit)
			sizes = append(sizes, len(next))
		}
		testkit.Equal(t, fmt.Sprint("commits of at most ", limit), fmt.Sprint(sizes), wanted)
	}
}
