package trust_test

import (
	"slices"

	"github.com/tidwall/gjson"

	"fmt"
	"strings"
	"testing"
	"time"

	"almanac/analytics/derive"
	"almanac/analytics/trust"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

const day = 24 * time.Hour

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func warehouse(t testing.TB) *schema.DB {
	t.Helper()
	return schematest.Warehouse(t, schema.Options{Now: func() time.Time { return start.AddDate(50, 0, 0) }})
}

// item is synthetic evidence, observed some time after start.
type item struct {
	subject, family, source, tier string
	at                            time.Duration
}

func verified(subject, family, source string, at time.Duration) item {
	return item{subject, family, source, "verified", at}
}

// load stores items as one import.
func load(t testing.TB, db *schema.DB, items ...item) {
	t.Helper()
	id := schematest.Value[int](t, db, "INSERT INTO trust.imports SELECT count(*) + 1, 'synthetic', now() FROM trust.imports RETURNING import_id")
	rows := make([]schema.Row, len(items))
	for i, it := range items {
		rows[i] = schema.Row{id, it.subject, it.family, it.source, it.tier, start.Add(it.at)}
	}
	testkit.Check(t, db.Append("trust.evidence", rows))
}

// edited is the default set with pairs of old and new text replaced.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(trust.DefaultText) }

func parse(t testing.TB, text string) trust.Set {
	t.Helper()
	set, err := trust.ParseSet("set.toml", text)
	testkit.Check(t, err)
	return set
}

// cycle makes a cycle, and gives all its subjects.
func cycle(t testing.TB, db *schema.DB, set trust.Set, at time.Duration) trust.Report {
	t.Helper()
	made, err := trust.MakeCycle(t.Context(), db, set, start.Add(at))
	testkit.Check(t, err)
	report, err := trust.Show(t.Context(), db, made.ID, trust.Selection{})
	testkit.Check(t, err)
	return report
}

// families gives a subject's family scores in the latest cycle.
func families(t *testing.T, db *schema.DB, subject string) (text string) {
	t.Helper()
	report, err := trust.Show(t.Context(), db, 0, trust.Selection{Subject: subject})
	testkit.Check(t, err)
	for _, f := range report.Families {
		if f.Items > 0 {
			text += fmt.Sprintf("%s %.6f; ", f.Family, f.Score)
		}
	}
	return fmt.Sprintf("%sconfidence %.6f", text, report.Scores[0].Confidence)
}

func TestWeightsAndConfidence(t *testing.T) {
	t.Parallel()
	db := warehouse(t)
	load(t, db,
		verified("both", "security", "audit", -8*day), verified("both", "adoption", "audit", -91*day),
		verified("almost nine days", "security", "audit", -9*day+time.Microsecond),
		verified("now and later", "security", "audit", 0), verified("now and later", "adoption", "review", time.Microsecond),
		item{"tiers", "security", "audit", "reported", 0}, verified("tiers", "security", "review", -91*day),
		verified("later", "security", "audit", day))
	report := cycle(t, db, parse(t, trust.DefaultText), 0)
	testkit.Equal(t, "subjects", report.Cycle.Subjects, 4)
	for subject, wanted := range map[string]string{
		"both":             "security 0.767974; adoption 0.100000; confidence 0.238095",
		"almost nine days": "security 0.767974; confidence 0.152381",
		"now and later":    "security 1.000000; confidence 0.152381",
		"tiers":            "security 0.250000; confidence 0.219048",
	} {
		testkit.Equal(t, subject, families(t, db, subject), wanted)
	}
	// 20 x 0.767974 + 10 x 0.1, and 20 x 0.1 + 10 x 0.1.
	testkit.Equal(t, "raw index and floor", fmt.Sprintf("%s %.4f %.4f", report.Scores[1].Subject, report.Scores[1].Raw, report.Scores[1].Floor), "both 16.3595 3.0000")
}

func TestABurstIsCountedBackFromEachItem(t *testing.T) {
	t.Parallel()
	db := warehouse(t)
	for subject, sixth := range map[string]item{
		"inside":       verified("", "security", "audit", 4*time.Hour-time.Microsecond),
		"at the edge":  verified("", "security", "audit", 4*time.Hour),
		"other source": verified("", "security", "review", time.Hour),
		"other family": verified("", "adoption", "audit", time.Hour),
		"same time":    verified("", "adoption", "audit", 4*time.Minute),
	} {
		sixth.subject = subject
		items := []item{sixth}
		for i := range 5 {
			items = append(items, verified(subject, "security", "audit", time.Duration(i)*time.Minute))
		}
		load(t, db, items...)
	}
	cycle(t, db, parse(t, trust.DefaultText), 5*time.Hour)
	for subject, wanted := range map[string]string{
		"inside":       "security 0.900000",
		"at the edge":  "security 1.000000",
		"other source": "security 1.000000",
		"other family": "security 1.000000; adoption 0.400000",
		"same time":    "security 0.880000; adoption 0.400000",
	} {
		scores, _, _ := strings.Cut(families(t, db, subject), "; confidence")
		testkit.Equal(t, subject, scores, wanted)
	}
}

// flat is a set in which nothing ages, and an item's tier is its subject's raw index in hundredths.
func flat(t *testing.T, name, tiers string) trust.Set {
	t.Helper()
	return parse(t, fmt.Sprintf(`
		name = %q
		sources = ["audit"]
		families.security = { weight = 3, decay = 0, floor = 0 }
		tiers = { %s }
		burst = { hours = 4, threshold = 5, multiplier = 0.4 }
		bands = { low = 0, high = 70 }`, name, tiers))
}

func TestTheIndexApproachesTheRawIndexInSteps(t *testing.T) {
	t.Parallel()
	db := warehouse(t)
	load(t, db, verified("falls", "security", "audit", 0), item{"was zero", "security", "audit", "reported", 0})
	cycle(t, db, flat(t, "before", "verified = 0.028921, reported = 0"), 0)
	after := flat(t, "after", "verified = 0.024252, reported = 0.5")
	for i, wanted := range []string{"2.7475", "2.6101", "2.4796", "2.4252"} {
		scores := cycle(t, db, after, time.Duration(i+1)*day).Scores
		testkit.Equal(t, "without a positive previous value", scores[0].Index, 50)
		testkit.Equal(t, "index", fmt.Sprintf("%.4f", scores[1].Index), wanted)
	}
}

func TestBandsAndTheMarket(t *testing.T) {
	t.Parallel()
	db := warehouse(t)
	for _, tier := range []string{"a", "b", "c", "d"} {
		load(t, db, item{tier, "security", "audit", tier, 0})
	}
	report := cycle(t, db, flat(t, "flat", "a = 0.0999, b = 0.1, c = 0.7, d = 10"), 0)
	var found []string
	for _, s := range report.Scores {
		found = append(found, fmt.Sprint(s.Index, " ", s.Band, " ", s.Floor))
	}
	testkit.Equal(t, "index, band and floor", strings.Join(found, ", "), "100 high 100, 70 high 70, 10 low 10, 9.99 suppressed 9.99")
	m := report.Cycle.Market
	testkit.Equal(t, "market", fmt.Sprintf("%d %.4f %.4f %v %v", m.Subjects, m.Index, m.Spread, m.Lowest, m.Highest), "4 47.4975 38.9735 9.99 100")
}

func TestASetNeverChanges(t *testing.T) {
	t.Parallel()
	db := warehouse(t)
	load(t, db, verified("a", "security", "audit", 0))
	cycle(t, db, flat(t, "mine", "verified = 1"), 0)
	for _, set := range []trust.Set{flat(t, "mine", "verified = 0.9"), flat(t, "default", "verified = 1")} {
		_, err := trust.MakeCycle(t.Context(), db, set, start.Add(day))
		testkit.Fails(t, err, "give this one a new name")
	}
}

func TestAMistakeInASetNamesItsLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ old, new, saying string }{
		{`name = "default"`, ``, "line 1: name is missing"},
		{`"default"`, `"my set"`, "line 3: name: found the name"},
		{`"review"`, `"audit"`, "line 5: sources: found audit twice"},
		{`decay = 0.05,`, `decay = -0.05,`, "line 11: families.reliability.decay: found -0.05"},
		{`decay = 0.05,`, `decay = nan,`, "line 11: families.reliability.decay: found NaN"},
		{`decay = 0.05,`, ``, "line 11: families.reliability.decay is missing"},
		{`decay = 0.05,`, `decai = 0.05,`, "line 11: found the unknown key"},
		{`reported = 0.4`, `reported = "0.4"`, "line 21: found a value of type string, wanted a number"},
		{`reported = 0.4`, `reported = 0,4`, "line 21: "},
		{`reported = 0.4`, `verified = 0.4`, "line 21: "},
		{`threshold = 5`, `threshold = 5.5`, "line 27: found a value of type float, wanted a whole number"},
		{`threshold = 5`, `threshold = 0`, "line 27: burst.threshold: found 0"},
		{`multiplier = 0.4`, ``, "line 25: burst.multiplier is missing"},
		{`thin = 10`, `thin = 11`, "line 31: bands: wanted one that begins at 10"},
		{`solid = 55`, `solid = 30`, "line 34: bands.solid: found 30, where partial begins too"},
	} {
		_, err := trust.ParseSet("set.toml", edited(c.old, c.new))
		testkit.Fails(t, err, "set.toml, "+c.saying)
	}
}

func TestReplayCatchesEveryEdit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ edit, saying string }{
		{"CREATE OR REPLACE MACRO trust_limit_v1(raw, previous) AS 0", "3 cycles, 8 rows, worst 0.00, differ:"},
		{"UPDATE trust.scores SET index_value = index_value + 2 WHERE cycle_id = 1", "3 cycles, 8 rows, worst 2.00, differ: 1/a"},
		{"UPDATE trust.scores SET band = 'solid' WHERE cycle_id = 2 AND subject = 'b'", "3 cycles, 8 rows, worst 0.00, differ: 2/b"},
		{"DELETE FROM trust.scores WHERE cycle_id = 3 AND subject = 'b'", "3 cycles, 7 rows, worst 0.00, differ: 3/b"},
		{"INSERT INTO trust.scores FROM trust.scores WHERE cycle_id = 1", "3 cycles, 9 rows, worst 0.00, differ: 1/a"},
		{"UPDATE trust.cycles SET market_index = market_index + 1 WHERE cycle_id = 2", "3 cycles, 8 rows, worst 1.00, differ: 2/"},
		{"UPDATE trust.evidence SET tier = 'reported' WHERE subject = 'b'", "differ: 2/b 2/ 3/b 3/"},
		{"DELETE FROM trust.cycles WHERE cycle_id = 3", "trust cycle 3 is missing, and its scores are stored"},
		{"UPDATE trust.coefficient_sets SET text = replace(text, '0.033', '0.03')", "coefficient set default was altered"},
		{"DELETE FROM trust.coefficient_sets WHERE name = 'default'", "coefficient set default is missing"},
		{"UPDATE store.definitions SET text = replace(text, '0.95', '0.9') WHERE name = 'trust_limit/1'", "trust_limit/1 was altered"},
		{"DELETE FROM store.definitions WHERE name = 'trust_market/2'", "trust_market/2 is missing"},
	} {
		t.Run(c.edit, func(t *testing.T) {
			t.Parallel()
			db := warehouse(t)
			load(t, db, verified("a", "security", "audit", 0))
			cycle(t, db, parse(t, trust.DefaultText), day)
			// This is old enough for the first cycle, which never saw it.
			load(t, db, verified("b", "security", "audit", 0))
			cycle(t, db, parse(t, trust.DefaultText), 9*day)
			cycle(t, db, parse(t, edited(`"default"`, `"slow"`, "0.033", "0.01")), 10*day)
			testkit.Check(t, db.Exec(t.Context(), c.edit))

			var r derive.Comparison
			cycles, err := trust.Replay(t.Context(), db, &r)
			if !strings.Contains(c.saying, "differ:") {
				testkit.Fails(t, err, c.saying)
				return
			}
			testkit.Check(t, err)
			var differing []string
			for _, d := range r.Differences {
				differing = append(differing, fmt.Sprint(" ", gjson.Get(d.Row, "cycle_id"), "/", gjson.Get(d.Row, "subject")))
			}
			found := fmt.Sprintf("%d cycles, %d rows, worst %.2f, differ:%s", cycles, r.Tables[0].Stored+r.Tables[1].Stored, r.WorstDeviation, strings.Join(slices.Compact(differing), ""))
			if !strings.HasSuffix(found, c.saying) {
				t.Errorf("found %q, wanted %q", found, c.saying)
			}
		})
	}
}
