package check

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// tolerance allows for another processor's logarithms.
const tolerance = 1e-12

// compareFigures walks two JSON values together, and faults each leaf that differs.
func (c *checker) compareFigures(path string, stated, derived gjson.Result) {
	switch {
	case stated.IsObject() && derived.IsObject():
		theirs, ours := stated.Map(), derived.Map()
		for _, name := range memberNames(derived, stated) {
			c.compareFigures(strings.TrimPrefix(path+"."+name, "."), theirs[name], ours[name])
		}
	case stated.IsArray() && derived.IsArray():
		theirs, ours := stated.Array(), derived.Array()
		for i := range max(len(theirs), len(ours)) {
			c.compareFigures(fmt.Sprintf("%s[%d]", path, i), item(theirs, i), item(ours, i))
		}
	case isSame(stated, derived):
		c.Figures++
	case c.isOurs || settled.MatchString(path):
		c.fault(manifest.LatestPath, 0, wire.Mismatch(path+" is not what the data give", brief(stated), brief(derived)))
	case stated.Exists():
		if name := indexes.ReplaceAllString(path, "[]"); !slices.Contains(c.redefined, name) {
			c.redefined = append(c.redefined, name)
		}
	}
}

var indexes = regexp.MustCompile(`\[\d+\]`)

// settled matches the figures that every release defines alike.
var settled = regexp.MustCompile(`^(cutoff|computed_at|commitment|newest_observation_at|calibration(\[.*)?` +
	`|coverage(\.(runs|predictions|scored|open|unscored|superseded|ambiguous|hindcasts))?` +
	`|(headline|(scoreboard|by_kind|by_day|by_hindcast)(\[\d+\])?)(\.(predictor|kind|day|is_hindcast|n|n_unchanged|base_rate|brier|reference_brier` +
	`|log_loss|certain_misses|reliability|resolution|uncertainty|binned_\w+|auc))?)$`)

func memberNames(objects ...gjson.Result) (names []string) {
	for _, object := range objects {
		for name := range object.ForEach {
			if !slices.Contains(names, name.Str) {
				names = append(names, name.Str)
			}
		}
	}
	return names
}

func item(items []gjson.Result, i int) gjson.Result {
	if i < len(items) {
		return items[i]
	}
	return gjson.Result{}
}

func isSame(a, b gjson.Result) bool {
	if a.Type == gjson.Number && b.Type == gjson.Number {
		return math.Abs(a.Num-b.Num) <= tolerance
	}
	return a.Type == b.Type && a.Exists() == b.Exists() && a.String() == b.String()
}

func brief(value gjson.Result) string {
	return fmt.Sprintf("%.120s", cmp.Or(value.Get("@ugly").Raw, "nothing"))
}

// mostLines bounds the faults of one file.
const mostLines = 20

// compareText faults each line that differs. Once a line is missing or extra the rest would all differ, so only the first is named.
func (c *checker) compareText(path string, found, wanted []byte) {
	c.Pages++
	if bytes.Equal(found, wanted) {
		return
	}
	theirs, ours := strings.Split(string(found), "\n"), strings.Split(string(wanted), "\n")
	room := mostLines
	if len(theirs) != len(ours) {
		room, theirs, ours = 1, append(theirs, "(the end)"), append(ours, "(the end)")
	}
	for i := 0; i < min(len(theirs), len(ours)) && room > 0; i++ {
		if theirs[i] != ours[i] {
			start := sharedStart(theirs[i], ours[i])
			c.fault(path, i+1, wire.Mismatch("not what the data give", excerpt(theirs[i], start), excerpt(ours[i], start)))
			room--
		}
	}
	if room > 0 && len(theirs) != len(ours) {
		c.fault(path, 0, wire.Mismatch("number of lines", len(theirs)-1, len(ours)-1))
	}
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// excerpt is the text around a place in a line.
func excerpt(line string, at int) string {
	const before, after = 40, 30
	return fmt.Sprintf("%q", strings.ToValidUTF8(line[max(0, at-before):min(len(line), at+after)], ""))
}
