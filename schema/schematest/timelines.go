package schematest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"almanac/internal/testkit"
	"almanac/schema"
)

// sighting is a row of history. Cutoff is zero while its capsule waits for a run.
type sighting struct {
	CapsuleID, Kind, SubjectID, State, Status string
	Facet                                     *string
	ObservedAt, Cutoff                        time.Time
	Probability                               float64
}

type subjectRow struct {
	TimelineID, State       string
	Since, LastObservedAt   time.Time
	NObservations, NChanges int
	Probability             float64
}

type spellRow struct {
	TimelineID, State  string
	StartedAt, EndedAt time.Time
	NObservations      int
}

type changeRow struct {
	TimelineID, FromState, ToState, CapsuleID, PreviousCapsuleID string
	ObservedAt, PreviousObservedAt, Cutoff                       time.Time
	Probability                                                  float64
}

// RequireTimelines walks through history, a subject at a time, and requires that subjects, spells and state_changes say what it finds.
func RequireTimelines(t testing.TB, db *schema.DB) (nChanges int) {
	t.Helper()
	all, err := schema.Rows[sighting](t.Context(), db, "SELECT capsule_id, kind, subject_id, state, status, facet, observed_at, cutoff, probability FROM history WHERE subject_id IS NOT NULL")
	testkit.Check(t, err)
	timelines := map[string][]sighting{}
	for _, s := range all {
		timelines[s.timelineID()] = append(timelines[s.timelineID()], s)
	}
	var subjects []subjectRow
	var spells []spellRow
	var changes []changeRow
	for id, sightings := range timelines {
		subject, previous := subjectRow{TimelineID: id}, sighting{}
		for i, s := range observations(sightings) {
			if i > 0 && s.State != previous.State {
				spells[len(spells)-1].EndedAt = s.ObservedAt
				change := changeRow{id, previous.State, s.State, s.CapsuleID, previous.CapsuleID, s.ObservedAt, previous.ObservedAt, s.Cutoff, 0}
				if previous.arrival().Before(s.arrival()) {
					change.Probability = previous.Probability
				}
				changes = append(changes, change)
				subject.NChanges++
			}
			if i == 0 || s.State != previous.State {
				spells, subject.Since = append(spells, spellRow{TimelineID: id, State: s.State, StartedAt: s.ObservedAt}), s.ObservedAt
			}
			spells[len(spells)-1].NObservations++
			subject.NObservations++
			subject.State, subject.LastObservedAt, previous = s.State, s.ObservedAt, s
		}
		if previous.Status == "open" {
			subject.Probability = previous.Probability
		}
		subjects = append(subjects, subject)
	}
	requireRows(t, db, subjects, "SELECT timeline_id, state, since, last_observed_at, n_observations, n_changes, probability FROM subjects")
	requireRows(t, db, spells, "SELECT timeline_id, state, started_at, ended_at, n_observations FROM spells")
	requireRows(t, db, changes, "SELECT * EXCLUDE (kind, subject_id, facet, day) FROM state_changes")
	return len(changes)
}

func (s sighting) timelineID() string {
	name := fmt.Sprintf("%d:%s,%d:%s,", len(s.Kind), s.Kind, len(s.SubjectID), s.SubjectID)
	if s.Facet != nil {
		name += fmt.Sprintf("%d:%s,", len(*s.Facet), *s.Facet)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:32]
}

func (s sighting) arrival() time.Time {
	return cmp.Or(s.Cutoff, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC))
}

// observations keeps the last word on each time, unless that is ambiguous.
func observations(sightings []sighting) (kept []sighting) {
	byTime := map[int64][]sighting{}
	for _, s := range sightings {
		if !s.ObservedAt.IsZero() {
			byTime[s.ObservedAt.UnixMicro()] = append(byTime[s.ObservedAt.UnixMicro()], s)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(byTime)) {
		last := slices.MinFunc(byTime[at], func(a, b sighting) int {
			return cmp.Or(b.arrival().Compare(a.arrival()), cmp.Compare(a.CapsuleID, b.CapsuleID))
		})
		if !slices.ContainsFunc(byTime[at], func(s sighting) bool { return s.Cutoff.Equal(last.Cutoff) && s.State != last.State }) {
			kept = append(kept, last)
		}
	}
	return kept
}

func requireRows[Row any](t testing.TB, db *schema.DB, wanted []Row, query string) {
	t.Helper()
	found, err := schema.Rows[Row](t.Context(), db, query)
	testkit.Check(t, err)
	surplus := map[string]int{}
	for _, row := range found {
		surplus[fmt.Sprint(row)]++
	}
	for _, row := range wanted {
		surplus[fmt.Sprint(row)]--
	}
	for row, n := range surplus {
		if n != 0 {
			t.Fatalf("%s: found %+d of the row %s", query, n, row)
		}
	}
}
