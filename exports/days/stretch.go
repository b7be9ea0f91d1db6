package days

import (
	"context"
	"fmt"
	"slices"
	"time"

	"almanac/exports/folder"
	"almanac/schema"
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
	for _, d := range days {
		if len(all) == 0 || !all[len(all)-1].takes(d) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], d)
	}
	return all
}

// takes reports whether d can join the stretch. Its state counts are read as of its end, so it must not revise those of the days before.
func (s stretch) takes(d day) bool {
	capsules, bytes := s.size()
	return s.last().LastRun+1 == d.FirstRun && !d.RevisesListings &&
		len(s) < stretchDays && capsules+d.Capsules <= stretchCapsules && bytes+d.Bytes <= stretchBytes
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
	for _, d := range s {
		if d.Date == date {
			return d, nil
		}
	}
	return day{}, fmt.Errorf("found a row of %s, wanted those of %s", date, s)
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

// writeFigures writes all of a stretch but its capsules.
func (w *Writer) writeFigures(ctx context.Context, db *schema.DB, s stretch) error {
	hasProbes := slices.ContainsFunc(s, func(d day) bool { return d.HasProbes })
	for _, table := range tables() {
		if table.Name == "capsules" || table.Name == "probes" && !hasProbes {
			continue
		}
		if err := w.writeTable(ctx, db, s, table); err != nil {
			return err
		}
	}
	return w.writeJSON(ctx, db, s)
}

// writeCapsules sorts a large day in ranges of ids: the engine's own sort needs more memory the more it spills.
func (w *Writer) writeCapsules(ctx context.Context, db *schema.DB, s stretch) error {
	capsules, _ := s.size()
	pieces := make([]string, 1+capsules/(stretchCapsules+1))
	for i := range pieces {
		pieces[i] = s.choosing(int64(i), int64(len(pieces)))
	}
	table, _ := tables().Find("capsules")
	return w.writeTable(ctx, db, s, table, pieces...)
}
