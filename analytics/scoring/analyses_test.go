package scoring_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"almanac/analytics/scoring"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestCouncil(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	var lines []string
	for name, brier := range map[string]float64{"A": 0.126, "B": 0.149, "C": 0.260} {
		lines = append(lines, fmt.Sprintf("1,%s,%v,0", name, math.Sqrt(brier)))
	}
	bring(t, db, "three", append(lines, "2,A,0.2,0", "2,B,0.4,0", "2,C,0.9,0", "3,B,0.5,1", "3,C,0.7,1")...)
	report, err := scoring.Council(t.Context(), db, scoring.Split{Set: "three", At: "2"}, 20, nil)
	testkit.Check(t, err)
	a, b, c := 0.588288, 0.371377, 0.040335
	for i, weight := range []float64{a, b, c} {
		near(t, "weight", *report.Scores[2+i].Weight, weight, 5e-7)
	}
	second, third := square(0.2*a+0.4*b+0.9*c), square(1-(0.5*b+0.7*c)/(b+c))
	near(t, "the council", *report.Scores[0].Brier, (second+third)/2, 1e-6)
	near(t, "the plain mean", *report.Scores[1].Brier, (square(0.5)+square(0.4))/2, 1e-12)
	near(t, "the gain on A", *report.Scores[2].Gain, 0.04-second, 1e-6)
	near(t, "leaving A out", *report.Scores[2].LeaveOneOut, (square((0.4*b+0.9*c)/(b+c))-second)/2, 1e-6)

	// With tau 0 the council is the mean of its members, which the third sets to the root of 0.149.
	far, best := math.Sqrt(0.260), math.Sqrt(0.126)
	bring(t, db, "gap", "1,A,0.5,1", "1,B,0.5,1", "1,C,0.5,1", fmt.Sprintf("2,A,%v,0\n2,B,%v,0\n2,C,%v,0", far, best, 3*math.Sqrt(0.149)-far-best))
	report, err = scoring.Council(t.Context(), db, scoring.Split{Set: "gap", At: "2"}, 20, []string{"A", "B"})
	testkit.Check(t, err)
	near(t, "tied members", *report.Scores[2].Weight, 1.0/3, 1e-15)
	near(t, "the gap closed", *report.Gap.ShareClosed, 0.828, 5e-4)

	bring(t, db, "alone", "1,A,0.9,1", "2,A,0.8,1")
	report, err = scoring.Council(t.Context(), db, scoring.Split{Set: "alone", At: "2"}, 1e9, nil)
	testkit.Check(t, err)
	near(t, "one member", *report.Scores[0].Brier, 0.04, 1e-12)
	testkit.Equal(t, "leaving out the only member is undefined", report.Scores[2].LeaveOneOut, nil)
}

func TestNothingIsFittedOnTheEvaluationPart(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	for _, c := range []struct{ split, early, straddling, late string }{
		{"2", "", "", ""},
		{"2026-02-01T01:00:00+01:00", ",2026-01-01,2026-01-31", ",2026-01-01,2026-02-01", ",2026-02-01,2026-03-01"},
	} {
		fitted := func(name string, outcomes ...int) string {
			var lines []string
			for i, times := range []string{c.early, c.straddling, c.late} {
				lines = append(lines, fmt.Sprintf("%d,A,0.9,%d%s\n%[1]d,B,0.3,%[2]d%[3]s", i+1, outcomes[i], times))
			}
			set := name + fmt.Sprint(len(c.split))
			bring(t, db, set, lines...)
			return schematest.Value[string](t, db, `
				SELECT concat_ws(' ', (SELECT list(weight ORDER BY predictor) FROM council_weights($1, $2::VARCHAR)), radius)
				FROM conformal_radius($1, 'A', $2::VARCHAR, alpha := 0.5)`, set, c.split)
		}
		plain := fitted("plain", 1, 1, 1)
		testkit.Equal(t, "with later outcomes turned round", fitted("later", 1, 0, 0), plain)
		testkit.Equal(t, "an earlier outcome matters", fitted("earlier", 0, 1, 1) != plain, true)
	}
	testkit.Equal(t, "a forecast from before the split is not judged",
		schematest.Value[string](t, db, "SELECT string_agg(question_id) FROM council_forecasts('plain25', '2026-02-01')"), "3")
}

func TestRadiusTakesTheExactRank(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	var lines []string
	for i := 1; i <= 99; i++ {
		lines = append(lines, fmt.Sprintf("%03d,A,%v,0", i, float64(i)/1000))
	}
	bring(t, db, "ranks", lines...)
	for _, c := range []struct {
		n             int
		alpha, radius float64
	}{{0, 0.1, 1}, {8, 0.1, 1}, {19, 0.1, 0.018}, {99, 0.45, 0.055}} {
		near(t, fmt.Sprint(c), schematest.Value[float64](t, db, "FROM conformal_radius('ranks', 'A', ?::VARCHAR, alpha := ?::DOUBLE)", fmt.Sprintf("%03d", c.n+1), c.alpha), c.radius, 0)
	}
}

func TestStakes(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	bring(t, db, "sides", "0,A,0.1,0", "1,A,0.9,1\n1,M,0.5,1", "2,A,0.1,\n2,M,0.4,", "3,A,0.55,0\n3,M,0.5,0", "4,A,0.5,\n4,M,0.5,", "5,A,0.5,\n5,M,1,", "6,A,0.5,")
	report, err := scoring.Stakes(t.Context(), db, scoring.Split{Set: "sides", At: "1"}, "A", "M", 0.5)
	testkit.Check(t, err)
	half := func(u, b float64) float64 { return max(0, (u*b-(1-u))/b) / 2 }
	for i, wanted := range []scoring.Stake{
		{Stake: half(0.8, 1), PlainStake: half(0.9, 1), Reason: "edge beyond the radius"},
		{Stake: half(0.8, 0.4/0.6), PlainStake: half(0.9, 0.4/0.6), Reason: "edge beyond the radius"},
		{PlainStake: half(0.55, 1), Reason: "edge within the radius"},
		{Reason: "no edge"}, {Reason: "no odds at a price of 0 or 1"}, {Reason: "no price"},
	} {
		near(t, "stake", report.Stakes[i].Stake, wanted.Stake, 1e-12)
		near(t, "plain stake", report.Stakes[i].PlainStake, wanted.PlainStake, 1e-12)
		testkit.Equal(t, "reason", report.Stakes[i].Reason, wanted.Reason)
	}
	near(t, "coverage of the two that resolved", *report.Coverage, 0.5, 0)
}

// simulate brings 6,000 synthetic questions. The forecaster "blind" misses a shift of 0.1 either way, which the table signals has.
func simulate(t *testing.T) *schema.DB {
	db, random := schematest.Warehouse(t, schema.Options{}), rand.New(rand.NewPCG(1, 2))
	var lines []string
	var signals []schema.Row
	for i := range 6000 {
		id, p, shift := fmt.Sprintf("%04d", i), 0.1+0.8*random.Float64(), 0.2*float64(random.IntN(2))-0.1
		lines = append(lines, fmt.Sprintf("%s,blind,%v,%v", id, p, math.Floor(random.Float64()+p+shift)))
		signals = append(signals, schema.Row{id, "real", shift}, schema.Row{id, "noise", 0.1*random.Float64() - 0.05})
		if i%25 == 0 {
			signals = append(signals, schema.Row{id, "rare", shift})
		}
	}
	bring(t, db, "simulated", lines...)
	testkit.Check(t, db.Exec(t.Context(), "CREATE TEMP TABLE signals (question_id VARCHAR, signal VARCHAR, delta DOUBLE)"))
	testkit.Check(t, db.Append("temp.signals", signals))
	return db
}

func TestCoverageHoldsOnSimulatedForecasts(t *testing.T) {
	t.Parallel()
	db := simulate(t)
	for _, alpha := range []float64{0.05, 0.1, 0.4} {
		report, err := scoring.Stakes(t.Context(), db, scoring.Split{Set: "simulated", At: "3000"}, "blind", "blind", alpha)
		testkit.Check(t, err)
		near(t, "coverage", *report.Coverage, 1-alpha, 3*math.Sqrt(2*alpha*(1-alpha)/3000))
	}
}

func TestOnlyARealSignalIsAdopted(t *testing.T) {
	t.Parallel()
	db := simulate(t)
	const tested = "ADOPT HOLD UNTESTABLE "
	for split, wanted := range map[string]string{"": tested, "3000": tested, "0199": "UNTESTABLE UNTESTABLE UNTESTABLE "} {
		report, err := scoring.Signals(t.Context(), db, scoring.Split{Set: "simulated", At: split}, "blind", "signals")
		testkit.Check(t, err)
		verdicts := map[string]string{}
		for _, s := range report.Signals {
			verdicts[s.Signal] = s.Verdict + " "
		}
		found := verdicts["real"] + verdicts["noise"] + verdicts["rare"]
		testkit.Equal(t, "verdicts at "+split, found, wanted)
		testkit.Equal(t, "they help together at "+split, report.Combined.Verdict == "better", split != "0199")
	}
	const largestShift = "SELECT max(abs(probability - base_probability)), min(probability), max(probability) FROM signal_forecasts('simulated', 'blind', 'signals')"
	near(t, "one clamped delta", schematest.Value[float64](t, db, "SELECT #1 FROM ("+largestShift+")"), 0.05, 1e-12)
	testkit.Equal(t, "what is not adopted stays visible, at zero", schematest.Value[string](t, db,
		"SELECT [d.signal || ' ' || abs(d.delta) FOR d IN deltas]::VARCHAR FROM signal_forecasts('simulated', 'blind', 'signals') WHERE question_id = '0000'"), "[noise 0.0, rare 0.0, real 0.05]")
	testkit.Check(t, db.Exec(t.Context(), "INSERT INTO signals SELECT question_id, signal || range, delta FROM signals, range(8) WHERE signal = 'real'"))
	testkit.Equal(t, "nine adopted signals", schematest.Value[string](t, db, "SELECT format('{:.6f} {} {}', #1, #2, #3) FROM ("+largestShift+")"), "0.350000 0.0 1.0")
}
