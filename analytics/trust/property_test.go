package trust_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"almanac/analytics/derive"
	"almanac/analytics/trust"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// world is a random set, and random evidence from start to some time after it.
// Each subject is a case of its own, so one world holds hundreds.
type world struct {
	*rand.Rand
	set   trust.Set
	items []item
}

// forWorlds checks a property in a few seeded worlds.
func forWorlds(t *testing.T, span time.Duration, property func(*testing.T, world)) {
	t.Parallel()
	for seed := range testkit.Seeds(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			property(t, newWorld(t, seed, 300, span))
		})
	}
}

func newWorld(t testing.TB, seed uint64, subjects int, span time.Duration) world {
	w := world{Rand: rand.New(rand.NewPCG(seed, 0))}
	text := fmt.Sprintf(`
		name = "random"
		sources = ["s0", "s1", "s2"]
		tiers = { t0 = %f, t1 = %f }
		burst = { hours = 4, threshold = %d, multiplier = 0.4 }
		bands = { low = 10, high = 50 }`, w.Float64(), 2*w.Float64(), 1+w.IntN(3))
	for i := range 4 {
		text += fmt.Sprintf("\nfamilies.f%d = { weight = %f, decay = %f, floor = %f }", i, 1+9*w.Float64(), 0.05*float64(i)*w.Float64(), w.Float64()/2)
	}
	w.set = parse(t, text)
	for subject := range subjects {
		var at time.Duration
		for i := range 1 + w.IntN(20) {
			// Most items follow another closely, some at the very same time, so that there are bursts.
			if at = min(span, at+time.Duration(w.IntN(3))*time.Hour); i == 0 || w.IntN(4) == 0 {
				at = time.Duration(w.Int64N(int64(span))).Truncate(time.Second)
			}
			w.items = append(w.items, item{fmt.Sprint(subject), fmt.Sprint("f", w.IntN(4)), fmt.Sprint("s", w.IntN(3)), fmt.Sprint("t", w.IntN(2)), at})
		}
	}
	return w
}

// cycles makes n cycles at random intervals after a time.
func (w world) cycles(t *testing.T, db *schema.DB, after time.Duration, n int) (reports []trust.Report) {
	t.Helper()
	for range n {
		after += time.Duration(1+w.IntN(30*24)) * time.Hour
		reports = append(reports, cycle(t, db, w.set, after))
	}
	return reports
}

func bySubject(scores []trust.Score) map[string]trust.Score {
	found := map[string]trust.Score{}
	for _, s := range scores {
		found[s.Subject] = s
	}
	return found
}

func TestAgeingNeverRaisesTheRawIndex(t *testing.T) {
	forWorlds(t, 60*day, func(t *testing.T, w world) {
		db := warehouse(t)
		load(t, db, w.items...)
		before, falls := bySubject(cycle(t, db, w.set, 60*day).Scores), 0
		for _, report := range append(w.cycles(t, db, 60*day, 5), cycle(t, db, w.set, 50*365*day)) {
			for _, s := range report.Scores {
				if earlier := before[s.Subject].Raw; s.Raw > earlier || s.Raw < s.Floor {
					t.Fatalf("found %+v after a raw index of %v", s, earlier)
				} else if s.Raw < earlier {
					falls++
				}
			}
			before = bySubject(report.Scores)
		}
		testkit.Equal(t, "some fell", falls > 0, true)
		for _, s := range before {
			testkit.Equal(t, "the raw index after fifty years", s.Raw, s.Floor)
		}
	})
}

func TestTheLimiterIsSymmetric(t *testing.T) {
	t.Parallel()
	db, random := warehouse(t), rand.New(rand.NewPCG(1, 0))
	for range 200 {
		previous := 0.001 + 80*random.Float64()
		gap := previous * 0.2 * random.Float64()
		moved := schematest.Value[struct{ Up, Down float64 }](t, db,
			"SELECT trust_limit_v1(p + gap, p) - p AS up, p - trust_limit_v1(p - gap, p) AS down FROM (SELECT ?::DOUBLE AS p, ?::DOUBLE AS gap)", previous, gap)
		if wanted := min(gap, previous/20); math.Abs(moved.Up-wanted) > 1e-12 || math.Abs(moved.Down-wanted) > 1e-12 {
			t.Fatalf("from %v by %v: found %+v, wanted %v each way", previous, gap, moved, wanted)
		}
	}
}

func TestProjectEqualsLaterCycles(t *testing.T) {
	// Some evidence is dated after the first cycle, and comes to count on the way.
	forWorlds(t, 60*day, func(t *testing.T, w world) {
		db := warehouse(t)
		load(t, db, w.items[:len(w.items)/2]...)
		cycle(t, db, w.set, 30*day)
		load(t, db, w.items[len(w.items)/2:]...)
		cycle(t, db, w.set, 40*day)
		// Cycles go on every ten days, whichever dates are shown.
		projection, err := trust.Project(t.Context(), db, w.set, trust.Dates{Days: []int{34, 3, 20}}, trust.Selection{})
		testkit.Check(t, err)
		testkit.Equal(t, "dates", len(projection.Cycles), 3)
		shown := map[time.Duration]trust.Outlook{60 * day: projection.Cycles[1], 74 * day: projection.Cycles[2]}
		for _, at := range []time.Duration{50 * day, 60 * day, 70 * day, 74 * day} {
			made := cycle(t, db, w.set, at)
			if outlook, isShown := shown[at]; isShown {
				testkit.Equal(t, "market", outlook.Market, made.Cycle.Market)
				requireSame(t, outlook.Scores, made.Scores)
			}
		}
		var replayed derive.Comparison
		cycles, err := trust.Replay(t.Context(), db, &replayed)
		testkit.Check(t, err)
		testkit.Equal(t, "replay", fmt.Sprint(cycles, len(replayed.Differences), replayed.WorstDeviation), "6 0 0")
	})
}

func TestTheOrderOfLoadingDoesNotMatter(t *testing.T) {
	forWorlds(t, 60*day, func(t *testing.T, w world) {
		whole, pieces := warehouse(t), warehouse(t)
		load(t, whole, w.items...)
		w.Shuffle(len(w.items), func(i, j int) { w.items[i], w.items[j] = w.items[j], w.items[i] })
		for piece := range slices.Chunk(w.items, 1+len(w.items)/5) {
			load(t, pieces, piece...)
		}
		for _, wanted := range w.cycles(t, whole, 20*day, 3) {
			found := cycle(t, pieces, w.set, wanted.Cycle.ReferenceTime.Sub(start))
			testkit.Equal(t, "market", found.Cycle.Market, wanted.Cycle.Market)
			requireSame(t, found.Scores, wanted.Scores)
		}
	})
}

// The engine shares out a table only if it has many row groups, so this world is large.
func TestAnyThreadCountGivesTheSameBits(t *testing.T) {
	t.Parallel()
	w, db := newWorld(t, 9, 25_000, 60*day), warehouse(t)
	load(t, db, w.items...)
	testkit.Check(t, db.Exec(t.Context(), "SET GLOBAL threads = 1"))
	_, err := trust.MakeCycle(t.Context(), db, w.set, start.Add(50*day))
	testkit.Check(t, err)
	testkit.Check(t, db.Exec(t.Context(), "SET GLOBAL threads = 4"))
	var replayed derive.Comparison
	_, err = trust.Replay(t.Context(), db, &replayed)
	testkit.Check(t, err)
	testkit.Equal(t, "rows that differ", len(replayed.Differences), 0)
	testkit.Equal(t, "most subjects were compared", replayed.Tables[0].Stored+replayed.Tables[1].Stored > 20_000, true)
}

func requireSame(t *testing.T, found, wanted []trust.Score) {
	t.Helper()
	others := bySubject(found)
	if len(found) != len(wanted) || len(wanted) == 0 {
		t.Fatalf("found %d subjects, wanted %d", len(found), len(wanted))
	}
	for _, s := range wanted {
		if others[s.Subject] != s {
			t.Fatalf("found %+v, wanted %+v", others[s.Subject], s)
		}
	}
}
