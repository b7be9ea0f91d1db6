package observations

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"almanac/internal/testkit"
)

// FuzzDateInName requires that a time is found however it is written, and that no name gives one that does not exist.
func FuzzDateInName(f *testing.F) {
	layouts := []string{"2006-01-02", "20060102", "2006-01-02T15-04", "2006.01.02 15:04:05", "20060102T150405", "2006/01/02/", "year=2006/month=1/day=2/hour=15/"}
	f.Add("status", "rows.csv", uint32(1790834400), uint8(0))
	f.Add("2026-02-30/20261301", "2026/2/31/a.csv", uint32(0), uint8(6))
	notWords := regexp.MustCompile(`[^A-Za-z_.-]`)
	f.Fuzz(func(t *testing.T, before, after string, seconds uint32, choice uint8) {
		if found := dateInName(before + after); found != "" {
			_, err := time.Parse(time.DateTime, strings.TrimSuffix(found, "Z"))
			testkit.Check(t, err)
		}
		layout := layouts[int(choice)%len(layouts)]
		written := time.Unix(int64(seconds%4e9), 0).UTC().Format(layout)
		wanted, err := time.Parse(layout, written)
		testkit.Check(t, err)
		name := notWords.ReplaceAllString(before, "") + "/" + written + "_" + notWords.ReplaceAllString(after, "")
		testkit.Equal(t, name, dateInName(name), wanted.Format(time.DateTime))
	})
}
