package observations

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// datesInNames match 2026-10-01 and 20261001, each perhaps with a time, and folders such as 2026/10/01 or year=2026/month=10/day=1.
var datesInNames = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)[-_.](\d\d)[-_.](\d\d)(?:[T_ -](\d\d)[-_:.h]?(\d\d)(?:[-_:.]?(\d\d))?(Z)?)?(?:\D|$)`),
	regexp.MustCompile(`(?:^|[^0-9A-Za-z])((?:19|20)\d\d)(\d\d)(\d\d)(?:[T_-]?(\d\d)(\d\d)(\d\d)?(Z)?)?(?:[^0-9A-Za-z]|$)`),
	regexp.MustCompile(`(?:^|/)(?:year=)?((?:19|20)\d\d)/(?:month=)?(\d\d?)/(?:day=)?(\d\d?)(?:/hour=(\d\d?))?()()()(?:[/.]|$)`),
}

// dateInName gives the time that a file's name states, or else the nearest of the folders above it, as text for the engine to
// read in the source's zone. It is empty if there is none. Only a partitioned path is followed further up than one folder.
func dateInName(name string) string {
	parts := strings.Split(filepath.ToSlash(name), "/")
	for depth := 1; depth <= min(5, len(parts)); depth++ {
		tail := strings.Join(parts[len(parts)-depth:], "/")
		for i, pattern := range datesInNames {
			found := pattern.FindStringSubmatch(tail)
			if found == nil || depth > 2 && i < 2 && !strings.Contains(parts[len(parts)-depth], "=") {
				continue
			}
			figure := func(i int) string { return strings.Repeat("0", 2-len(found[i])) + found[i] }
			text := found[1] + "-" + figure(2) + "-" + figure(3) + " " + figure(4) + ":" + figure(5) + ":" + figure(6)
			if _, err := time.Parse(time.DateTime, text); err == nil {
				return text + found[7]
			}
		}
	}
	return ""
}
