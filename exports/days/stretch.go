package days

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"almanac/exports/folder"
)

// stretch is days that follow one another and are derived together. A small day takes less time than the planning of its queries.
type stretch []day

// A stretch ends before it passes any of these sizes, so that two fit in memory side by side.
const (
	stretchDays     = 500
	stretchCapsules = folder.LargeCapsules / 2
	stretchBytes    = folder.LargeBytes / 2
)

func stretchesOf(days []day) (all []stretch) {
	var capsules, bytes int64
	for _, d := range days {
		capsules, bytes = capsules+d.Capsules, bytes+d.Bytes
		if len(all) == 0 || !all[len(all)-1].takes(d) || capsules > stretchCapsules || bytes > stretchBytes {
			all, capsules, bytes = append(all, nil), d.Capsules, d.Bytes
		}
		all[len(all)-1] = append(all[len(all)-1], d)
	}
	return all
}

// takes reports whether d can come next. A stretch's state counts are read as of its end, so d must not revise those of the days before.
func (s stretch) takes(d day) bool {
	return s.last().LastRun+1 == d.FirstRun && !d.RevisesListings && len(s) < stretchDays
}

func (s stretch) last() day { return s[len(s)-1] }

func (s stretch) size() (capsules, bytes int64) {
	for _, d := range s {
		capsules, bytes = capsules+d.Capsules, bytes+d.Bytes
	}
	return capsules, bytes
}

func (s stretch) isLarge() bool {
	capsules, bytes := s.size()
	return capsules >= folder.LargeCapsules || bytes > folder.LargeBytes
}

func (s stretch) String() string {
	if len(s) == 1 {
		return s[0].Date
	}
	return s[0].Date + " to " + s.last().Date
}

// find gives the day that the engine counts as so many since 1970.
func (s stretch) find(number int32) (day, error) {
	date := time.Unix(int64(number)*86400, 0).UTC().Format(time.DateOnly)
	i, found := slices.BinarySearchFunc(s, date, func(d day, date string) int { return strings.Compare(d.Date, date) })
	if !found {
		return day{}, fmt.Errorf("found a row of %s, wanted those of %s", date, s)
	}
	return s[i], nil
}

// choosing sets a connection to the stretch, and to one of so many ranges of its capsules' ids.
func (s stretch) choosing(piece, pieces int64) string {
	whole := s[0]
	for _, d := range s {
		whole.FirstNewKey, whole.LastKey = min(whole.FirstNewKey, d.FirstNewKey), max(whole.LastKey, d.LastKey)
	}
	return fmt.Sprintf(`
		SET VARIABLE as_of = make_timestamptz(%d);
		SET VARIABLE stretch = {
			previous_cutoff: make_timestamptz(%d), recent_run: %d, first_run: %d, last_run: %d,
			first_key: %d, first_new_key: %d, last_key: %d, first_prefix: %d::UINTEGER, last_prefix: %d::UINTEGER};`,
		s.last().LastCutoff.UnixMicro(), whole.PreviousCutoff.UnixMicro(), whole.RecentRun, whole.FirstRun, s.last().LastRun,
		whole.FirstKey, whole.FirstNewKey, whole.LastKey, piece<<32/pieces, (piece+1)<<32/pieces-1)
}
