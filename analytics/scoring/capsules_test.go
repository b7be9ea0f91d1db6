package scoring_test

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"
	"time"

	"almanac/analytics/run"
	"almanac/analytics/scoring"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
	"almanac/sql"
)

var start = time.Date(2026, 9, 26, 0, 0, 0, 0, time.UTC)

func rows[T any](t testing.TB, db *schema.DB, query string, args ...any) []T {
	t.Helper()
	found, err := schema.Rows[T](t.Context(), db, query, args...)
	testkit.Check(t, err)
	return found
}

// history is a synthetic warehouse with two publications a day, and a predictor that joins at the sixth.
// It makes its runs after so many publications, and before the predictor joins.
func history(t *testing.T, threads, runEvery int) *schema.DB {
	t.Helper()
	now := start.Add(60 * time.Hour)
	db := schematest.Warehouse(t, schema.Options{Threads: threads, Now: func() time.Time { return now }})
	publisher, dir := synth.NewPublisher("did:web:example.test#key"), t.TempDir()
	for n := range 10 {
		at := start.Add(time.Duration(8+12*n) * time.Hour)
		var batches []*synth.Batch
		for k, kind := range []string{"test.steady", "test.restless"} {
			var capsules []synth.Capsule
			for subject := range 25 {
				if (subject+n)%7 > 0 {
					state := fmt.Sprint("S", (n*(subject%5+k*3)/6+subject)%2)
					capsules = append(capsules, synth.Capsule{Kind: kind, Subject: fmt.Sprint(subject), State: state, ObservedAt: at.Add(-time.Hour).Format(time.RFC3339)})
				}
			}
			batches = append(batches, publisher.Batch(kind, at, capsules))
		}
		testkit.Check(t, publisher.Publish(at, batches...).Write(filepath.Join(dir, fmt.Sprint(n)), start))
		if (n+1)%runEvery > 0 {
			continue
		}
		_, err := ingest.Ingest(t.Context(), db, ingest.Options{Sources: []string{dir}, Keys: wire.Keys{publisher.Key}})
		testkit.Check(t, err)
		_, err = run.Due(t.Context(), db, run.Options{})
		testkit.Check(t, err)
		if n == 4 {
			now = now.AddDate(0, 0, 5)
			late, err := sql.Link([]sql.Definition{{Name: "late/1", Role: sql.Predictor, Text: "SELECT capsule_id, " + lateFormula + " AS probability FROM prediction_inputs"}})
			testkit.Check(t, err)
			testkit.Check(t, db.Transact(t.Context(), func() error { return db.StoreDefinitions(t.Context(), sql.Catalog{late[0]}, false) }))
		}
	}
	return db
}

const lateFormula = "(subject_s + 1) / (subject_n + 2) - state_n * 1e-6"

func capsuleLevel(r scored) float64 { return math.Round(r.Probability*1e4) / 1e4 }
func byPredictor(r scored) string   { return r.Predictor }

func scoredCapsules(t *testing.T, db *schema.DB) []scored {
	return rows[scored](t, db, `
		SELECT
			capsule_id, predictor, scores.kind || subject_id AS subject, scored_at::DATE::VARCHAR AS day, scores.kind, probability, outcome, is_hindcast, kind_n < 30 AS is_cold,
			max(probability) FILTER (predictor = 'kind-base-rate/1') OVER (PARTITION BY capsule_id) AS reference
		FROM scores JOIN prediction_inputs USING (capsule_id)`)
}

func TestCapsules(t *testing.T) {
	t.Parallel()
	db := history(t, 1, 1)
	testkit.Equal(t, "days with two runs that scored", schematest.Value[int](t, db, "SELECT count(*) FROM (SELECT 1 FROM scores GROUP BY scored_at::DATE HAVING count(DISTINCT scored_at) = 2)"), 4)
	testkit.Equal(t, "live and hindcast rows", schematest.Value[int](t, db, "SELECT count(DISTINCT is_hindcast) FROM scores"), 2)

	for name, asOf := range map[string]time.Time{"now": {}, "the first day": start.Add(21 * time.Hour), "the middle of a day": start.Add(81 * time.Hour)} {
		t.Run("brute force agrees as of "+name, func(t *testing.T) {
			testkit.Check(t, db.SetAsOf(t.Context(), asOf))
			defer func() { testkit.Check(t, db.SetAsOf(t.Context(), time.Time{})) }()
			all := scoredCapsules(t, db)
			requireScoreboards(t, db, all)
			requireCalibration(t, db, all)
			requireComparisons(t, db, all)
		})
	}
	t.Run("the bits are the same at once and on more threads", func(t *testing.T) {
		other := history(t, 4, 5)
		for _, view := range []string{"scoreboard", "scoreboard_by_kind", "scoreboard_by_day", "scoreboard_by_hindcast", "calibration", "comparisons", "rollup.scoreboards", "rollup.levels"} {
			dump := "SELECT string_agg(v::VARCHAR, chr(10) ORDER BY v) FROM " + view + " AS v"
			testkit.Equal(t, view, schematest.Value[string](t, other, dump), schematest.Value[string](t, db, dump))
			testkit.Check(t, other.SetAsOf(t.Context(), start.AddDate(1, 0, 0)))
			testkit.Equal(t, view+" derived again", schematest.Value[string](t, other, dump), schematest.Value[string](t, db, dump))
			testkit.Check(t, other.SetAsOf(t.Context(), time.Time{}))
		}
	})
	t.Run("the daily views read neither history nor imported sets", func(t *testing.T) {
		bring(t, db, "other", "q,A,0.5,1", "q,B,0.4,1")
		for view, wanted := range map[string]string{"scoreboard": "[runs, scoreboards]", "scoreboard_by_hindcast": "[level_totals]", "calibration": "[level_totals]", "comparisons": "[day_moments, runs, subject_briers]"} {
			plan := schematest.Value[struct{ ExplainKey, ExplainValue string }](t, db, "EXPLAIN (FORMAT json) FROM "+view+" WHERE forecast_set = 'capsules'").ExplainValue
			read := schematest.Value[string](t, db, `SELECT list_sort(list_distinct(regexp_extract_all(?, '"Table": ".*?(\w+)",?\n', 1)))::VARCHAR`, plan)
			testkit.Equal(t, view, read, wanted)
		}
	})
}

func requireScoreboards(t *testing.T, db *schema.DB, all []scored) {
	for view, part := range map[string]func(scored) string{
		"SELECT '' AS part, * EXCLUDE (forecast_set) FROM scoreboard":                                            func(scored) string { return "" },
		"SELECT kind AS part, * EXCLUDE (forecast_set, kind) FROM scoreboard_by_kind":                            func(r scored) string { return r.Kind },
		"SELECT day::VARCHAR AS part, * EXCLUDE (forecast_set, day) FROM scoreboard_by_day":                      func(r scored) string { return r.Day },
		"SELECT is_hindcast::VARCHAR AS part, * EXCLUDE (forecast_set, is_hindcast) FROM scoreboard_by_hindcast": func(r scored) string { return fmt.Sprint(r.IsHindcast) },
	} {
		groups := groupBy(all, func(r scored) string { return part(r) + r.Predictor })
		found := rows[struct {
			Part string
			schema.Scores
		}](t, db, view)
		testkit.Equal(t, view, len(found), len(groups))
		for _, row := range found {
			requireScores(t, row.Scores, bruteScores(groups[row.Part+row.Predictor], capsuleLevel))
		}
	}
}

func requireCalibration(t *testing.T, db *schema.DB, all []scored) {
	wanted := map[string][]scored{}
	for predictor, answered := range groupBy(all, byPredictor) {
		for point, members := range groupBy(answered, bin) {
			wanted[fmt.Sprint(predictor, "binned", point)] = members
		}
		for point, members := range blocks(answered, capsuleLevel) {
			wanted[fmt.Sprint(predictor, "isotonic", point)] = members
		}
	}
	points := rows[struct {
		Key                           string
		N                             int
		MeanProbability, ObservedRate float64
	}](t, db, "SELECT predictor || method || point AS key, n, mean_probability, observed_rate FROM calibration")
	testkit.Equal(t, "points", len(points), len(wanted))
	for _, point := range points {
		testkit.Equal(t, point.Key, point.N, len(wanted[point.Key]))
		near(t, point.Key, point.MeanProbability, mean(wanted[point.Key], probability), 1e-12)
		near(t, point.Key, point.ObservedRate, mean(wanted[point.Key], outcome), 1e-12)
	}
}

func requireComparisons(t *testing.T, db *schema.DB, all []scored) {
	answered := groupBy(onlyWarm(all), byPredictor)
	found := rows[schema.Comparison](t, db, "SELECT * EXCLUDE (forecast_set) FROM comparisons")
	testkit.Equal(t, "ordered pairs", len(found), len(answered)*(len(answered)-1))
	for _, c := range found {
		requireComparison(t, c, answered)
	}
}

func requireComparison(t *testing.T, c schema.Comparison, answered map[string][]scored) {
	t.Helper()
	n, difference, margin := bruteComparison(answered[c.A], answered[c.B])
	low, high := 99.0, 99.0
	if margin > 0 {
		low, high = difference-margin, difference+margin
	}
	testkit.Equal(t, c.A+" and "+c.B, c.N, n)
	near(t, c.A+" minus "+c.B, c.Difference, difference, 1e-11)
	near(t, c.A+" minus "+c.B+", low", orElse(c.Low), low, 1e-9)
	near(t, c.A+" minus "+c.B+", high", orElse(c.High), high, 1e-9)
}

func TestStudentT(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	for degrees := 1; degrees < 2000; degrees += 1 + degrees/33*degrees {
		near(t, fmt.Sprint(degrees, " degrees"), schematest.Value[float64](t, db, "SELECT student_t_v1(?::BIGINT)", degrees), studentT(degrees), 1e-8)
	}
}

func TestBacktestGivesWhatTheSamePredictorGaveWhenFrozen(t *testing.T) {
	t.Parallel()
	writer := history(t, 2, 5)
	testkit.Check(t, writer.Close())
	db, err := schema.Read(t.Context(), writer.Options)
	testkit.Check(t, err)
	defer db.Close()
	mix, _ := sql.BuiltIn().Find("context-mix/1")
	board, err := scoring.Backtest(t.Context(), db, scoring.BacktestOptions{Candidates: []scoring.Candidate{
		{Name: "later", Text: "SELECT capsule_id, " + lateFormula + " AS probability FROM prediction_inputs WHERE cutoff > '2026-09-28 12:00Z';"},
		{Name: "mix", Text: mix.Text},
	}}.InSpansOf(100))
	testkit.Check(t, err)
	answered := groupBy(scoredCapsules(t, db), byPredictor)
	answered["later"], answered["mix"] = answered["late/1"], answered[mix.Name]
	testkit.Equal(t, "predictors", len(board.Standings), len(answered))
	for _, standing := range board.Standings {
		requireScores(t, standing.Scores, bruteScores(answered[standing.Predictor], capsuleLevel))
	}
	testkit.Equal(t, "ordered pairs", len(board.Comparisons), len(answered)*(len(answered)-1))
	for _, c := range board.Comparisons {
		requireComparison(t, c, answered)
	}
	testkit.Fails(t, db.Exec(t.Context(), "FROM read_text('scoring.go')"), "disabled")
}
