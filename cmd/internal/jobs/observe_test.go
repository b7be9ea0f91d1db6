package jobs_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/cmd/internal/jobs"
	"almanac/ingest"
	"almanac/ingest/observations"
	"almanac/internal/hub/hubtest"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// observer is an operator with an empty warehouse and no publisher's key.
func observer(t *testing.T) *operator {
	o := newWorld(t).operator(200)
	o.keys = nil
	testkit.WriteFile(t, o.Warehouse.Path, schematest.Empty(t))
	return o
}

func (o *operator) observe(address string, layout observations.Layout) observations.Report {
	o.Helper()
	observed, err := o.Observe(o.Context(), jobs.ObserveOptions{Source: observations.Source{Address: address, Layout: layout, IsShown: true}})
	testkit.Check(o, err)
	return *observed.Read
}

// observeText puts text in the operator's one file, and observes that.
func (o *operator) observeText(text string) observations.Report {
	o.Helper()
	path := filepath.Join(filepath.Dir(o.out), "rows.csv")
	testkit.WriteFile(o, path, []byte(text))
	return o.observe(path, observations.Layout{})
}

func (o *operator) value(query string, args ...any) (value string) {
	o.Helper()
	o.with(func(db *schema.DB) { value = schematest.Value[string](o, db, query, args...) })
	return value
}

const header = "subject,observed_at,state\n"

func TestEachRealHistoryScoresEveryPairAsAnotherProgramDid(t *testing.T) {
	t.Parallel()
	for name, wanted := range map[string]string{
		"mcp-registry": "0.012 0.0147", "nitter-uptime": "0.1082 0.1164", "ci-tests": "0.1339 0.1408", "rain": "0.1491 0.1662",
	} {
		t.Run(name, func(t *testing.T) {
			if name == "rain" {
				testkit.Long(t)
			}
			t.Parallel()
			o := observer(t)
			o.observe(testkit.Data(t, "histories/"+name+"/observations.csv.gz"), observations.Layout{})
			testkit.Equal(t, "pairs that only one side scored, or with another outcome", o.value(`
				SELECT count(*)::VARCHAR FROM (FROM history WHERE status = 'scored') AS ours
				FULL JOIN read_csv(?) AS theirs ON theirs.subject = subject_id AND theirs.observed_at = ours.observed_at
				WHERE ours.outcome IS DISTINCT FROM theirs.outcome`, testkit.Data(t, "histories/"+name+"/peers.csv.gz")), "0")
			testkit.Equal(t, "Brier scores", o.value(
				"SELECT string_agg(round(brier, 4), ' ' ORDER BY predictor) FROM scoreboard WHERE predictor IN ('climatology-hier/0.2', 'subject-hier/0.3')"), wanted)
			if !testkit.IsLong() {
				return
			}
			done, err := o.dailyTo(ours)
			testkit.Check(t, err)
			testkit.Equal(t, "new rows", done.Observed[0].New, 0)
			verified, err := o.Verify(t.Context(), ingest.Options{Sources: []string{"hf://datasets/" + ours.String()}})
			testkit.Check(t, err)
			testkit.Equal(t, "faults and capsules on the Hub", fmt.Sprint(verified.Faults, verified.Capsules), fmt.Sprint("[] ", done.Observed[0].Rows))
			o.requireSameViews()
			o.requireTimelinesHalfway()
		})
	}
}

// readings is a synthetic monitor's rows, by UTC day.
func readings(times int, at func(n int, random *rand.Rand) time.Time) (days []string) {
	random, byDay := rand.New(rand.NewPCG(4, 4)), map[string]string{}
	for n := range times {
		for _, subject := range []string{"a", "b", "ç"} {
			moment := at(n, random)
			byDay[moment.Format(time.DateOnly)] += fmt.Sprintf("%s,%s,%s\n", subject, moment.Format(time.DateTime), []string{"UP", "UP", "DOWN"}[random.IntN(3)])
		}
	}
	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		days = append(days, byDay[day])
	}
	return days
}

func jittered(period time.Duration) func(int, *rand.Rand) time.Time {
	return func(n int, random *rand.Rand) time.Time {
		return start.Add(time.Duration(n)*period + time.Duration(random.IntN(81)-40)*time.Second)
	}
}

const forecasts = `
	SELECT count(*) || ' ' || md5(string_agg(r::VARCHAR, '' ORDER BY r)) FROM (
		SELECT subject_id, observed_at, predictions.cutoff, predictions.predictor, predictions.probability, outcome, scored_at FROM history JOIN predictions USING (capsule_id)) AS r`

func TestEveryPairIsScoredAtAnyPace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		at     func(int, *rand.Rand) time.Time
		period time.Duration
	}{
		"hourly, about the hour": {jittered(time.Hour), time.Hour},
		"daily, about midnight":  {jittered(24 * time.Hour), 24 * time.Hour},
		"weekly":                 {jittered(7 * 24 * time.Hour), 24 * time.Hour},
		"monthly":                {func(n int, _ *rand.Rand) time.Time { return start.AddDate(-4, n, 0) }, 24 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := observer(t)
			report := o.observeText(header + strings.Join(readings(26, c.at), ""))
			testkit.Equal(t, "period", report.Period, c.period.Seconds())
			testkit.Equal(t, "pairs scored by the next reading", o.value(`
				SELECT count_if(is_next)::VARCHAR FROM (
					SELECT outcomes.observation_id = lead(capsule_id) OVER (PARTITION BY subject_id ORDER BY observed_at) AS is_next FROM capsules JOIN outcomes USING (capsule_id))`), "75")
		})
	}
}

func TestAHistoryIsTheSameAtOnceByDaysOrFromASpreadsheet(t *testing.T) {
	t.Parallel()
	days := readings(14, jittered(6*time.Hour))
	whole, growing, european := observer(t), observer(t), observer(t)
	whole.observeText(header + strings.Join(days, ""))
	for n := 2; n <= len(days); n++ {
		added := growing.observeText(header + strings.Join(days[:n], ""))
		if n > 2 {
			testkit.Equal(t, "new rows", added.New, strings.Count(days[n-1], "\n"))
		}
	}
	saved := regexp.MustCompile(`(\d{4})-(\d\d)-(\d\d)`).ReplaceAllString("Subject,Observed at,State\n"+strings.Join(days, ""), "$3.$2.$1")
	european.observeText("\ufeff" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(saved) + ";;\r\n")
	wanted := whole.value(forecasts)
	testkit.Equal(t, "growing", growing.value(forecasts), wanted)
	testkit.Equal(t, "from a spreadsheet", european.value(forecasts), wanted)
	european.now = european.now.Add(time.Hour)
	european.observeText(header + "a,2026-10-20,UP\n")
	testkit.Equal(t, "another history differs", european.value(forecasts) != wanted, true)
}

func TestASnapshotTakesItsTimeFromItsNameItsCommitOrItsFile(t *testing.T) {
	t.Parallel()
	const snapshot, times = "subject,state\na,UP\n", "SELECT string_agg(strftime(observed_at, '%m-%d %H:%M'), ', ' ORDER BY observed_at) FROM capsules"
	w, dir := newWorld(t), t.TempDir()
	o := w.operator(200)
	for _, name := range []string{"2026-09-01/rows.csv", "status_20260902.csv", "2026/09/03/rows.csv", "year=2026/month=9/day=4/rows.csv", "2026-01-01/2026-09-05T08-30.csv"} {
		testkit.WriteFile(t, filepath.Join(dir, "dated", name), []byte(snapshot))
	}
	o.observe(filepath.Join(dir, "dated"), observations.Layout{Timezone: "Etc/GMT+2"})
	plain := filepath.Join(dir, "plain.csv")
	testkit.WriteFile(t, plain, []byte(snapshot))
	for _, day := range []int{1, 1, 2} {
		testkit.Check(t, os.Chtimes(plain, time.Time{}, start.AddDate(0, 0, day)))
		o.observe(plain, observations.Layout{})
	}
	for _, other := range []string{"a", "b"} {
		w.Seed("them/status", hubtest.Files{"rows.csv": []byte(snapshot), "README.md": []byte(other)})
		o.observe("hf://datasets/them/status/rows.csv", observations.Layout{})
	}
	testkit.Equal(t, "times", o.value(times), "09-01 02:00, 09-02 02:00, 09-03 02:00, 09-04 02:00, 09-05 10:30, 09-27 00:00, 09-28 00:00, "+
		o.value("SELECT string_agg(strftime(?::TIMESTAMPTZ + to_days(n), '%m-%d %H:%M'), ', ' ORDER BY n) FROM (VALUES (1), (2)) AS commits (n)", hubtest.FirstCommit))
}

func TestSourcesThatDisagreeAreAmbiguousOnceAndCorrectionsTakeTurns(t *testing.T) {
	t.Parallel()
	o, other := observer(t), filepath.Join(t.TempDir(), "other.csv")
	testkit.WriteFile(t, other, []byte(header))
	o.observe(other, observations.Layout{})
	o.observeText(header)
	testkit.WriteFile(t, other, []byte(header+"a,2026-10-01,DOWN\nb,2026-10-01,UP\n"))
	testkit.WriteFile(t, filepath.Join(filepath.Dir(o.out), "rows.csv"), []byte(header+"a,2026-10-01,UP\nb,2026-10-01,UP\n"))
	const words = "SELECT string_agg(concat_ws(' ', subject_id, state, status), ', ' ORDER BY subject_id, cutoff, state) FROM history"
	for range 2 {
		_, err := o.Daily(t.Context(), o.options())
		testkit.Check(t, err)
		testkit.Equal(t, "words", o.value(words), "a DOWN ambiguous, a UP ambiguous, b UP open")
	}
	for _, state := range []string{"SLOW", "UP"} {
		testkit.Equal(t, "corrections", o.observeText(header+"a,2026-10-01,UP\nb,2026-10-01,"+state+"\n").Corrections, 1)
	}
	o.observeText(header + "c,2026-10-03,UP\n")
	testkit.Equal(t, "words", o.value(words), "a DOWN ambiguous, a UP ambiguous, b UP superseded, b SLOW superseded, b UP open, c UP open")
}

func TestAMeasurementIsNoState(t *testing.T) {
	t.Parallel()
	o, path, rows := observer(t), filepath.Join(t.TempDir(), "latency.csv"), header
	for n := range 30 {
		rows += fmt.Sprintf("a,2026-10-%02d,%d.5\n", n+1, n)
	}
	testkit.WriteFile(t, path, []byte(rows))
	_, err := o.Observe(t.Context(), jobs.ObserveOptions{Source: observations.Source{Address: path}})
	testkit.Fails(t, err, "30 different states in 30 rows, which looks like a measurement")
	testkit.Equal(t, "what was stored", o.value("SELECT concat((SELECT count(*) FROM capsules), (SELECT count(*) FROM observed.sources), (SELECT count(*) FROM observed.dataset))"), "000")
}

func TestARunnerWithoutADiskGoesOnUnderTheKeyThatItIsGiven(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := w.operator(200), w.operator(201)
	first.keys, second.keys = nil, nil
	first.observeText(header + "a,2026-10-01,UP\n")
	_, err := first.dailyTo(ours)
	testkit.Check(t, err)
	_, err = second.dailyTo(ours)
	testkit.Fails(t, err, "cannot vouch for its own keys")

	second.SigningKey = string(testkit.ReadFile(t, first.Warehouse.Path+".key"))
	done, err := second.dailyTo(ours)
	testkit.Check(t, err)
	testkit.Equal(t, "it went to the publisher", done.Ingest != nil, false)
	testkit.Equal(t, "new rows", second.observeText(header+"a,2026-10-01,UP\na,2026-10-02,UP\n").New, 1)
	_, err = second.dailyTo(ours)
	testkit.Check(t, err)
	testkit.Equal(t, "keys, scores and checked links", second.value(
		"SELECT concat_ws(' ', (SELECT count(*) FROM store.keys), (SELECT count(outcome) FROM history), (SELECT count_if(chain_check = 'passed') FROM indexes))"), "1 1 1")
}

func TestALargeReadingIsSignedInSeveralBatchesOfOneRun(t *testing.T) {
	t.Parallel()
	testkit.Long(t)
	var rows strings.Builder
	for subject := range 100_001 {
		fmt.Fprintf(&rows, "%d,%s,UP\n", subject, start.Format(time.DateTime))
	}
	o := observer(t)
	o.observeText(header + rows.String())
	testkit.Equal(t, "batches and capsules, by run", o.value("SELECT string_agg(n_batches || ' ' || n_capsules) FROM runs"), "2 100001")
}
