package run_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

var start = time.Date(2026, 9, 24, 0, 0, 0, 0, time.UTC)

// afterwards has a clock at which any history of these tests is over.
var afterwards = schema.Options{Now: func() time.Time { return start.AddDate(2, 0, 0) }}

// unruly is a seeded history in which everything goes wrong often: few subjects
// and coarse times, so that repeats, ties, restatements and edges all meet.
type unruly struct {
	dir     string
	folders []string
	oracle  oracle
}

func newUnruly(t testing.TB, seed uint64, runs int) *unruly {
	return newUnrulyUntil(t, seed, runs, runs)
}

// newUnrulyUntil is the same history for so many runs, and another from there on.
func newUnrulyUntil(t testing.TB, seed uint64, runs, same int) *unruly {
	random, publisher := rand.New(rand.NewPCG(seed, 1)), synth.NewPublisher("")
	h := &unruly{dir: t.TempDir(), oracle: oracle{arrived: map[string]bool{}, latest: map[subject]time.Time{}}}
	testkit.Check(t, publisher.WriteKey(h.dir))
	cutoff, earlier := start, map[string][]reading{}
	for n := range runs {
		if n == same {
			random = rand.New(rand.NewPCG(seed, 2))
		}
		cutoff = cutoff.Add(pick(random, day, day, day, day, day/2, 2*day, 7*day, 16*day))
		var batches []*synth.Batch
		var arrivals []reading
		for _, kind := range []string{"measurement.tool_drift", "measurement.contract_parity", "other"} {
			var capsules []synth.Capsule
			for i := range 1 + random.IntN(14) {
				r := unrulyReading(random, kind, cutoff, fmt.Sprint(n, i))
				if old := earlier[kind]; i > 0 && len(old) > 0 && random.IntN(8) == 0 {
					r = pick(random, old[max(0, len(old)-20):]...)
				}
				if !slices.Contains(capsules, r.Capsule) {
					capsules, arrivals = append(capsules, r.Capsule), append(arrivals, r)
					earlier[kind] = append(earlier[kind], r)
				}
			}
			batches = append(batches, publisher.Batch(kind, cutoff, capsules))
		}
		h.folders = append(h.folders, filepath.Join(h.dir, fmt.Sprint(n)))
		testkit.Check(t, publisher.Publish(cutoff, batches...).Write(h.folders[n], time.Time{}))
		h.oracle.run(cutoff, arrivals)
	}
	return h
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func unrulyReading(random *rand.Rand, kind string, cutoff time.Time, unique string) reading {
	r := reading{subject: subject{kind: kind, id: pick(random, "a", "A", "b", "c", "d", "e")}}
	dimension := pick(random, `"VERSION"`, `"VERSION"`, `"VERSION"`, "null", "7")
	if kind == "measurement.contract_parity" && dimension[0] == '"' {
		r.subject.facet = "VERSION"
	}
	r.Capsule = synth.Capsule{
		Kind: kind, Subject: r.subject.id, State: pick(random, "UP", "UP", "DOWN"), ObservedAt: "soon",
		Claim: `{"dimension":` + dimension + `}`, Observed: `{"n":"` + unique + `"}`,
	}
	if random.IntN(25) > 0 {
		r.at = cutoff.Add(-pick(random, 0, 0, day/4, day/4, day/4, day/4, day/2, day, 3*day, -day))
		r.ObservedAt = r.at.In(time.FixedZone("", pick(random, 0, -8*3600))).Format(time.RFC3339)
	}
	id, _ := r.Seal()
	r.id = id.String()
	return r
}

func (h *unruly) requireSameAsOracle(t *testing.T, db *schema.DB) {
	t.Helper()
	type row struct {
		CapsuleID, Status, ObservationID    string
		Cutoff, OpensAt, ClosesAt, ScoredAt time.Time
		Outcome                             int
		Probabilities                       []float64
	}
	rows, err := schema.Rows[row](t.Context(), db, `
		SELECT capsule_id, status, observation_id, cutoff, opens_at, closes_at, scored_at, outcome, probabilities
		FROM reactions JOIN outcomes USING (capsule_id)
		JOIN (SELECT capsule_id, list(probability ORDER BY predictor) AS probabilities FROM predictions WHERE predictor <> 'context-mix/1' GROUP BY 1) USING (capsule_id)`)
	testkit.Check(t, err)
	testkit.Equal(t, "reactions", len(rows), len(h.oracle.predictions))
	for _, found := range rows {
		p := h.oracle.predictions[slices.IndexFunc(h.oracle.predictions, func(p *prediction) bool { return p.id == found.CapsuleID })]
		wanted := row{p.id, h.oracle.statusOf(p), p.observation.id, p.cutoff, p.opens, p.closes, p.scoredAt, p.outcome, found.Probabilities}
		if fmt.Sprint(found) != fmt.Sprint(wanted) {
			t.Fatalf("found %v, wanted %v", found, wanted)
		}
		if !slices.EqualFunc(found.Probabilities, p.probabilities, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Fatalf("%s: found %v, wanted %v", p.id, found.Probabilities, p.probabilities)
		}
	}
	refusals, err := schema.Rows[refusal](t.Context(), db, "SELECT * EXCLUDE (timeline_id) FROM refusals")
	testkit.Check(t, err)
	testkit.Equal(t, "refusals", len(refusals), len(h.oracle.refusals))
	for _, found := range refusals {
		testkit.Equal(t, fmt.Sprint("the oracle has ", found), slices.Contains(h.oracle.refusals, found), true)
	}
	testkit.Equal(t, "statuses and reasons that the history reaches", schematest.Value[int](t, db,
		"SELECT (SELECT count(DISTINCT status) FROM outcomes) + (SELECT count(DISTINCT reason) FROM refusals)"), 10)
}

// Each history is cut into loads of another size, so the steps see spans of several lengths.
func TestRunsAgreeWithAnIndependentImplementation(t *testing.T) {
	t.Parallel()
	for seed := range testkit.Seeds(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h, db := newUnruly(t, seed, 26), schematest.Warehouse(t, afterwards)
			for folders := range slices.Chunk(h.folders, []int{9, 26, 13, 7, 4}[seed]) {
				load(t, db, h.dir, folders...)
				runDue(t, db)
			}
			h.requireSameAsOracle(t, db)
		})
	}
}

// A warehouse that was given only the first days must equal, in every view, one that was given all and is asked as of then.
func TestLaterCapsulesNeverChangeWhatWasKnown(t *testing.T) {
	t.Parallel()
	for seed := range testkit.Seeds(3) {
		h, known := newUnruly(t, 100+seed, 14), []int{7, 3, 11}[seed]
		early, whole := schematest.Warehouse(t, afterwards), schematest.Warehouse(t, afterwards)
		load(t, early, h.dir, h.folders[:known]...)
		load(t, whole, h.dir)
		runDue(t, whole)
		testkit.Check(t, whole.SetAsOf(t.Context(), runDue(t, early).Runs[known-1].Cutoff))
		asOf := schematest.PublicRows(t, whole)
		for view, wanted := range schematest.PublicRows(t, early) {
			if view != "events" && view != "definitions" { // these also tell of what no run has used
				testkit.Equal(t, view, asOf[view], wanted)
			}
		}
		testkit.Check(t, whole.SetAsOf(t.Context(), time.Time{}))
		testkit.Equal(t, "without as_of there is more", schematest.PublicRows(t, whole)["predictions"] != asOf["predictions"], true)
	}
}
