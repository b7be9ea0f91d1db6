package run_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"almanac/analytics/reports/status"
	"almanac/analytics/run"
	"almanac/ingest/registry"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// story publishes one capsule a day, and lets a test hand over indexes and batches when it likes.
type story struct {
	*testing.T
	db        *schema.DB
	now       time.Time
	dir       string
	publisher *synth.Publisher
}

func newStory(t *testing.T) *story {
	t.Parallel()
	s := &story{T: t, dir: t.TempDir(), publisher: synth.NewPublisher(""), now: start.AddDate(0, 2, 0)}
	s.db = schematest.Warehouse(t, schema.Options{Now: func() time.Time { return s.now }})
	testkit.Check(t, s.publisher.WriteKey(s.dir))
	return s
}

func cutoffOf(n int) time.Time { return start.AddDate(0, 0, n).Add(8 * time.Hour) }

// publish writes day n, and gives the folders of its index and its batch.
func (s *story) publish(n int, capsules ...synth.Capsule) (index, batch string) {
	if len(capsules) == 0 {
		capsules = []synth.Capsule{{Kind: "measurement.tool_drift", Subject: "s", State: "UP"}}
	}
	for i := range capsules {
		capsules[i].ObservedAt = cmp.Or(capsules[i].ObservedAt, cutoffOf(n).Add(-2*time.Hour).Format(time.RFC3339))
	}
	signed := s.publisher.Batch("a", cutoffOf(n).Add(-time.Hour), capsules)
	index, batch = filepath.Join(s.dir, fmt.Sprint("index", n)), filepath.Join(s.dir, fmt.Sprint("batch", n))
	testkit.Check(s, cmp.Or(signed.Write(batch), s.publisher.Publish(cutoffOf(n), signed).WriteIndex(index)))
	return index, batch
}

// step loads sources, runs, and requires so many new runs and waiting cutoffs.
func (s *story) step(what string, runs, waiting int, sources ...string) {
	s.Helper()
	if len(sources) > 0 {
		load(s, s.db, s.dir, sources...)
	}
	report := runDue(s, s.db)
	testkit.Equal(s, what+": runs and waiting cutoffs", fmt.Sprint(len(report.Runs), len(report.Waiting)), fmt.Sprint(runs, waiting))
}

func TestACutoffWaitsForItsBatches(t *testing.T) {
	s := newStory(t)
	var indexes, batches [5]string
	for n := range indexes {
		indexes[n], batches[n] = s.publish(n)
	}
	s.now = cutoffOf(3)
	s.step("indexes alone, one from the future", 0, 4, indexes[:]...)
	s.step("the first batch comes", 1, 3, batches[0])
	s.step("the site has moved on past the second", 2, 1, batches[2])
	s.now = cutoffOf(3).Add(7*day - time.Microsecond)
	s.step("just under a week", 0, 2)
	s.now = cutoffOf(3).Add(7 * day)
	s.step("a week", 1, 1)

	s.step("a late batch makes no run", 0, 1, batches[1])
	status, err := status.Read(t.Context(), s.db)
	testkit.Check(t, err)
	testkit.Equal(t, "late batches", status.LateBatches, 1)
	s.step("it arrives with the next", 1, 0, batches[4])
	testkit.Equal(t, "runs and statuses by observation", schematest.Value[string](t, s.db,
		"SELECT string_agg(run_id || ' ' || status, ', ' ORDER BY observed_at) FROM history JOIN runs USING (cutoff)"), "1 scored, 5 superseded, 3 scored, 5 open")
}

func TestForcedCutoffs(t *testing.T) {
	s := newStory(t)
	index, _ := s.publish(0)
	_, unlisted := s.publish(2)
	s.now = cutoffOf(3)
	load(t, s.db, s.dir, index, unlisted)
	force := func(cutoff time.Time) (int, error) {
		report, err := run.Due(t.Context(), s.db, run.Options{Cutoff: cutoff})
		return len(report.Runs), err
	}
	for _, wanted := range []int{2, 0} {
		runs, err := force(cutoffOf(1))
		testkit.Check(t, err)
		testkit.Equal(t, "runs", runs, wanted)
	}
	_, err := force(cutoffOf(0))
	testkit.Fails(t, err, "never restated")
	_, err = force(cutoffOf(4))
	testkit.Fails(t, err, "in the future")
	s.step("a batch that no index lists", 1, 0)
	testkit.Equal(t, "its cutoff", schematest.Value[time.Time](t, s.db, "SELECT cutoff FROM reactions"), cutoffOf(2).Add(-time.Hour))

	testkit.Check(t, s.db.Exec(t.Context(), "UPDATE store.format SET is_loading = true"))
	_, err = force(cutoffOf(3))
	testkit.Fails(t, err, "ingest was interrupted")
	s.step("once that ingest is repeated", 0, 0, index)
}

func TestHindcastsAreToldFromLivePredictions(t *testing.T) {
	s := newStory(t)
	for n, recordedAt := range []time.Time{cutoffOf(1).Add(-2*time.Hour - time.Microsecond), cutoffOf(2).Add(-2 * time.Hour), cutoffOf(2)} {
		s.now = recordedAt
		index, batch := s.publish(n)
		s.step("a day", 1, 0, index, batch)
	}
	testkit.Equal(t, "hindcasts", schematest.Value[string](t, s.db, "SELECT list(is_hindcast ORDER BY cutoff)::VARCHAR FROM scores WHERE predictor = 'published'"), "[false, true]")
}

func TestAStandInServesContractParityUntilItHasAScoredPair(t *testing.T) {
	s := newStory(t)
	for _, c := range []struct {
		stayed int
		asOf   time.Time
	}{{96, cutoffOf(0)}, {10, cutoffOf(0).Add(-day)}} {
		_, err := registry.AddStandIn(t.Context(), s.db, registry.Comparison{InBoth: 98, Stayed: c.stayed}, c.asOf)
		testkit.Check(t, err)
	}
	for _, n := range []int{0, 1, 8, 9} {
		index, batch := s.publish(n,
			synth.Capsule{Kind: "measurement.contract_parity", Subject: "a", State: "CONSISTENT"},
			synth.Capsule{Kind: "measurement.contract_parity", Subject: fmt.Sprint("b", n), State: "UNCHECKABLE"})
		s.step("a day", 1, 0, index, batch)
	}
	testkit.Equal(t, "the subject-hier probabilities and bases", schematest.Value[string](t, s.db, `
		SELECT string_agg(round(p.probability, 2) || ' ' || split_part(basis, ':', 1), ', ' ORDER BY p.cutoff)
		FROM reactions JOIN predictions AS p USING (capsule_id) JOIN capsules USING (capsule_id)
		WHERE p.predictor = 'subject-hier/0.3' AND subject_id = 'a'`), "0.11 stand-in, 0.97 stand-in, 0.97 stand-in, 0.86 kind and state")
	testkit.Equal(t, "other states that take it", schematest.Value[int](t, s.db, "SELECT count(stand_in_n) FROM prediction_inputs WHERE state = 'UNCHECKABLE'"), 0)
}

func TestStateChangesUseCorrectionsAndPassOverAmbiguity(t *testing.T) {
	s := newStory(t)
	at := func(n int, state string) synth.Capsule {
		return synth.Capsule{Kind: "k", Subject: "s", State: state, ObservedAt: cutoffOf(n).Format(time.RFC3339)}
	}
	for n, capsules := range [][]synth.Capsule{{at(0, "A")}, {at(1, "B")}, {at(2, "C"), at(2, "D")}, {at(3, "E"), at(1, "A")}} {
		index, batch := s.publish(n, capsules...)
		s.step("a day", 1, 0, index, batch)
	}
	const changes = "SELECT string_agg(from_state || to_state, ' ' ORDER BY observed_at) FROM state_changes"
	testkit.Equal(t, "changes", schematest.Value[string](t, s.db, changes), "AE")
	testkit.Check(t, s.db.SetAsOf(t.Context(), cutoffOf(2)))
	testkit.Equal(t, "changes before the correction", schematest.Value[string](t, s.db, changes), "AB")
}
