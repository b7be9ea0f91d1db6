package scoring_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"almanac/analytics/scoring"
	"almanac/ingest/forecasts"
	"almanac/ingest/table"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func importFile(t *testing.T, db *schema.DB, set, path string, layout forecasts.Layout) {
	t.Helper()
	_, err := forecasts.Import(t.Context(), db, table.Source{Files: []table.File{{Name: path, Path: path}}}, forecasts.Request{Set: set, Layout: layout})
	testkit.Check(t, err)
}

// bring imports lines of question, forecaster, probability and outcome, and optionally the two times.
func bring(t *testing.T, db *schema.DB, set string, lines ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "forecasts.csv")
	testkit.Check(t, os.WriteFile(path, []byte("question_id,forecaster,probability,outcome,forecast_at,resolved_at\n"+strings.Join(lines, "\n")), 0o644))
	importFile(t, db, set, path, forecasts.Layout{})
}

func TestPublicSetsAgreeWithOtherPackagesAndPapers(t *testing.T) {
	t.Parallel()
	data := testkit.Data(t, "forecasts")
	db := schematest.Warehouse(t, schema.Options{})
	for _, c := range []struct {
		folder, file, expected, pairs, published string
		layout                                   forecasts.Layout
	}{
		{"niamey-rain-2016", "forecasts", "expected", "expected-pairs", "published", forecasts.Layout{}},
		{"niamey-rain-2016", "wide", "expected", "", "", forecasts.Layout{IsWide: true, Question: "date", Outcome: "obs"}},
		{"solar-flares-c1", "forecasts", "expected", "expected-pairs", "", forecasts.Layout{}},
		{"solar-flares-c1", "wide", "expected", "", "", forecasts.Layout{IsWide: true, Question: "VALID_DATE", Outcome: "rlz.C1", Missing: []string{"-0.01"}}},
		{"solar-flares-c1", "forecasts-paper", "expected-paper", "", "published", forecasts.Layout{}},
		{"forecastbench-markets", "forecasts", "expected-latest", "", "", forecasts.Layout{}},
	} {
		set, path := c.folder+" "+c.file, func(name string) string { return filepath.Join(data, c.folder, name+".csv") }
		importFile(t, db, set, path(c.file), c.layout)
		requireTable(t, db, set, path(c.expected), func(string) float64 { return 1e-9 })
		if c.published != "" {
			requireTable(t, db, set, path(c.published), func(printed string) float64 {
				_, decimals, _ := strings.Cut(printed, ".")
				return 0.5 * math.Pow10(-len(decimals))
			})
		}
		if c.pairs != "" {
			testkit.Equal(t, set+": all pairs agree", schematest.Value[bool](t, db, `
				SELECT count(*) > 0 AND bool_and((a.n = b.n AND abs(brier_difference - mean_difference) < 1e-9 AND abs(ci_low - ci95_low) < 1e-6 AND abs(ci_high - ci95_high) < 1e-6) IS TRUE)
				FROM (FROM comparisons WHERE forecast_set = ? AND predictor_a < predictor_b) AS a
				FULL JOIN read_csv(?) AS b ON predictor_a = forecaster_a AND predictor_b = forecaster_b`, set, path(c.pairs)), true)
		}
	}
}

var ourNames = map[string]string{
	"n": "n", "brier": "brier", "log_loss": "log_loss", "auc": "auc", "corp_mcb": "reliability", "corp_dsc": "resolution", "corp_unc": "uncertainty",
	"murphy_reliability": "binned_reliability", "murphy_resolution": "binned_resolution", "murphy_uncertainty": "uncertainty", "murphy_remainder": "binned_remainder",
}

func requireTable(t *testing.T, db *schema.DB, set, path string, tolerance func(printed string) float64) {
	t.Helper()
	ours := map[string]map[string]float64{}
	for _, s := range rows[schema.Scores](t, db, "SELECT * EXCLUDE (forecast_set) FROM scoreboard WHERE forecast_set = ?", set) {
		ours[s.Predictor] = figures(s)
	}
	compared := 0
	for _, cell := range rows[struct{ Forecaster, Name, Value string }](t, db, "FROM read_csv("+schema.Literal(path)+", all_varchar = true) UNPIVOT (value FOR name IN (COLUMNS(* EXCLUDE forecaster)))") {
		if name, isShared := ourNames[cell.Name]; isShared {
			wanted, err := strconv.ParseFloat(cell.Value, 64)
			testkit.Check(t, err)
			near(t, fmt.Sprint(path, " ", cell.Forecaster, " ", name), ours[cell.Forecaster][name], wanted, tolerance(cell.Value))
			compared++
		}
	}
	testkit.Equal(t, path+" has figures to compare", compared >= 13, true)
}

func linesOf(forecaster string, probabilities, outcomes []float64) (lines []string) {
	for i, p := range probabilities {
		lines = append(lines, fmt.Sprintf("%s-%03d,%[1]s,%[3]v,%v", forecaster, i, p, outcomes[i]))
	}
	return lines
}

func TestCasesThatOtherScorersGotWrong(t *testing.T) {
	t.Parallel()
	db := schematest.Warehouse(t, schema.Options{})
	cases := map[string]struct {
		p, y   []float64
		wanted map[string]float64
	}{
		"one":      {[]float64{0.4}, []float64{1}, map[string]float64{"brier": 0.36, "auc": orElse(nil), "skill": orElse(nil)}},
		"certain":  {[]float64{1, 1, 0, 0}, []float64{1, 0, 0, 0}, map[string]float64{"log_loss": math.Inf(1), "certain_misses": 1}},
		"edges":    {[]float64{0.3, 0.6, 0.7, 1}, []float64{0, 0, 1, 1}, nil},
		"one bin":  {[]float64{0.11, 0.19}, []float64{0, 1}, map[string]float64{"brier": 0.3341, "binned_reliability": 0.1225, "binned_resolution": 0, "uncertainty": 0.25, "binned_remainder": -0.0384}},
		"isotonic": {[]float64{0.1, 0.3, 0.3, 0.6, 0.9}, []float64{0, 0, 1, 0, 1}, map[string]float64{"reliability": 0.058667, "resolution": 0.106667}},
		"ties":     {[]float64{0.3, 0.5, 0.7, 1, 1}, []float64{0, 0, 1, 1, 0}, map[string]float64{"auc": 0.75}},
	}
	var lines []string
	for name, c := range cases {
		lines = append(lines, linesOf(name, c.p, c.y)...)
	}
	bring(t, db, "cases", lines...)
	board, err := scoring.Score(t.Context(), db, "cases", "")
	testkit.Check(t, err)
	testkit.Equal(t, "cases", len(board.Standings), len(cases))
	for _, s := range board.Standings {
		testkit.Equal(t, "the rank of one who shares no question", s.Rank, 0)
		for name, wanted := range cases[s.Predictor].wanted {
			near(t, s.Predictor+" "+name, figures(s.Scores)[name], wanted, 5e-7)
		}
	}
	testkit.Equal(t, "bins", schematest.Value[string](t, db, "SELECT list(point ORDER BY point)::VARCHAR FROM calibration WHERE predictor = 'edges' AND method = 'binned'"), "[3, 6, 7, 9]")
	testkit.Equal(t, "the fit", schematest.Value[string](t, db, `
		SELECT string_agg(format('{} from {} to {}: {:.4f}', n, probability_low, probability_high, observed_rate), ', ' ORDER BY point)
		FROM calibration WHERE predictor = 'isotonic' AND method = 'isotonic'`), "1 from 0.1 to 0.1: 0.0000, 3 from 0.3 to 0.6: 0.3333, 1 from 0.9 to 0.9: 1.0000")

	bring(t, db, "skipping", "1,A,0.9,1", "2,A,0.6,1", "1,B,0.8,1")
	board, err = scoring.Score(t.Context(), db, "skipping", "")
	testkit.Check(t, err)
	testkit.Equal(t, "the leader on the shared question", board.Standings[0].Predictor, "A")
	near(t, "its lead", board.Comparisons[0].Difference, 0.01-0.04, 1e-12)
	near(t, "the coverage of the other", board.Standings[1].Coverage, 0.5, 0)

	for _, scale := range []float64{1e-5, 1e-2, 0} {
		lines = nil
		for i, d := range []float64{1, 2, 3, 6} {
			lines = append(lines, fmt.Sprintf("%d,A,%v,0", i, math.Sqrt(0.25+d*scale)), fmt.Sprintf("%d,B,0.5,0", i))
		}
		bring(t, db, fmt.Sprint(scale), lines...)
		c := schematest.Value[schema.Comparison](t, db, "SELECT * EXCLUDE (forecast_set) FROM comparisons WHERE forecast_set = ? AND predictor_a = 'A'", fmt.Sprint(scale))
		if scale == 0 {
			testkit.Equal(t, "no difference has no interval", c.Low == nil && c.High == nil && c.Verdict == "undecided", true)
		} else {
			near(t, "t", c.Difference/(*c.High-c.Difference)*studentT(3), 2.777460, 5e-7)
		}
	}
}

func TestThePartsAddUpAndAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 5))
	var lines []string
	answered := map[string][]scored{}
	for trial := range 300 {
		name, grid, slope := fmt.Sprint(trial), []float64{1, 4, 10, 1e15}[trial%4], 2*random.Float64()-0.5
		var p, y []float64
		for i := range 1 + random.IntN(120) {
			p = append(p, math.Round(random.Float64()*grid)/grid)
			y = append(y, math.Floor(random.Float64()+min(1, max(0, 0.5+slope*(p[i]-0.5)))))
			answered[name] = append(answered[name], scored{Predictor: name, Probability: p[i], Outcome: y[i]})
		}
		for i, rate := 0, mean(answered[name], outcome); i < len(p); i++ {
			answered[name][i].Reference = rate
		}
		lines = append(lines, linesOf(name, p, y)...)
	}
	db := schematest.Warehouse(t, schema.Options{})
	bring(t, db, "random", lines...)
	board := rows[schema.Scores](t, db, "SELECT * EXCLUDE (forecast_set) FROM scoreboard")
	testkit.Equal(t, "trials", len(board), len(answered))
	for _, s := range board {
		near(t, "reliability - resolution + uncertainty", s.Reliability-s.Resolution+s.Uncertainty, s.Brier, 3e-16)
		requireScores(t, s, bruteScores(answered[s.Predictor], probability))
	}
}
