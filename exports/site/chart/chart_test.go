package chart

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"almanac/internal/testkit"
)

func TestALongSpanIsPooled(t *testing.T) {
	first := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for n, wanted := range map[int]string{
		1:    "Brier score by day: 1 from [2026-01-01 0.1000 0.2500 3]",
		32:   "Brier score by day: 32 from [2026-01-01 0.1000 0.2500 3]",
		33:   "Brier score by week: 6 from [from 2025-12-29 0.2000 0.2500 8]",
		400:  "Brier score by month: 14 from [Jan 2026 0.1952 0.2500 63]",
		2000: "Brier score by year: 6 from [2026 0.1996 0.2500 731]",
	} {
		// Three scores of 0.1 and one of 0.5 have a mean of 0.2, and their days a mean of 0.3.
		days := make([]Day, n)
		for i := range days {
			days[i] = Day{first.AddDate(0, 0, i), []int{3, 1}[i%2], []float64{0.1, 0.5}[i%2], 0.25}
		}
		c := OverTime("a", "b", days)
		testkit.Equal(t, fmt.Sprint(n, " days"), fmt.Sprintf("%s: %d from %v", c.Title, len(c.Marks), c.Marks[0].Cells), wanted)
		for _, m := range c.Marks {
			testkit.Equal(t, "a mark is inside the plot", min(m.X, m.Y) >= 0 && max(m.X, m.Y) <= 1, true)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	page, err := Reliability("<img>", []Bin{{0.9, 1, 0.95, 0.5, 1200}}, nil).HTML()
	testkit.Check(t, err)
	testkit.Equal(t, string(page), strings.Contains(string(page), "<b>0.9 to 1.0</b>: Stated&nbsp;0.950, &lt;img&gt;&nbsp;0.500, Scored&nbsp;1,200"), true)
}
