package scoring_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"almanac/internal/testkit"
)

// cost adds up the time that commands take.
type cost struct{ wall, cpu time.Duration }

func (c *cost) run(b *testing.B, name string, args ...string) []byte {
	b.Helper()
	command := exec.CommandContext(b.Context(), name, args...)
	command.Stderr = os.Stderr
	started := time.Now()
	output, err := command.Output()
	testkit.Check(b, err)
	c.wall += time.Since(started)
	c.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return output
}

// BenchmarkMillionForecasts takes a synthetic CSV to its scoreboard with the built command, which also
// makes a warehouse, and with pandas and scikit-learn. A ratio above 1 means that Almanac is the faster.
func BenchmarkMillionForecasts(b *testing.B) {
	python := testkit.Env(b, "ALMANAC_TEST_PYTHON", "a Python that has pandas and scikit-learn")
	dir := b.TempDir()
	almanac, file := filepath.Join(dir, "almanac"), filepath.Join(dir, "forecasts.csv")
	new(cost).run(b, "go", "build", "-o", almanac, "almanac/cmd/almanac")
	testkit.Check(b, os.WriteFile(file, millionForecasts(), 0o644))

	var loading, scoring, theirs cost
	for b.Loop() {
		warehouse := filepath.Join(b.TempDir(), "almanac.duckdb")
		loading.run(b, almanac, "--db", warehouse, "forecast", "import", file, "--set", "million")
		found := scoring.run(b, almanac, "--db", warehouse, "query", "--format", "csv", "SELECT * EXCLUDE (forecast_set) FROM scoreboard ORDER BY predictor")
		requireSameCSV(b, found, theirs.run(b, python, "../../bench/score_with_sklearn.py", file))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(loading.wall.Seconds()/float64(b.N), "import-s")
	b.ReportMetric(scoring.wall.Seconds()/float64(b.N), "scoreboard-s")
	b.ReportMetric(theirs.wall.Seconds()/float64(b.N), "sklearn-s")
	b.ReportMetric(float64(theirs.wall)/float64(loading.wall+scoring.wall), "ratio")
	b.ReportMetric(float64(theirs.cpu)/float64(loading.cpu+scoring.cpu), "cpu-ratio")
}

// millionForecasts has ten forecasters, each noisier than the last, on 100,000 questions.
func millionForecasts() []byte {
	random, text := rand.New(rand.NewPCG(1, 1)), []byte("question_id,forecaster,probability,outcome\n")
	for question := range 100_000 {
		logit := 1.5 * random.NormFloat64()
		outcome := math.Floor(random.Float64() + 1/(1+math.Exp(-logit)))
		for forecaster := range 10 {
			p := 1 / (1 + math.Exp(-logit-0.1*float64(forecaster+1)*random.NormFloat64()))
			text = fmt.Appendf(text, "q%06d,model-%d,%v,%v\n", question, forecaster, p, outcome)
		}
	}
	return text
}

func requireSameCSV(b *testing.B, found, wanted []byte) {
	ours, err := csv.NewReader(bytes.NewReader(found)).ReadAll()
	testkit.Check(b, err)
	theirs, err := csv.NewReader(bytes.NewReader(wanted)).ReadAll()
	testkit.Check(b, err)
	testkit.Equal(b, "the header and the number of rows", fmt.Sprint(ours[0], len(ours)), fmt.Sprint(theirs[0], len(theirs)))
	for r := 1; r < len(theirs); r++ {
		for c := 1; c < len(theirs[r]); c++ {
			x, err := strconv.ParseFloat(ours[r][c], 64)
			testkit.Check(b, err)
			y, err := strconv.ParseFloat(theirs[r][c], 64)
			testkit.Check(b, err)
			near(b, theirs[r][0]+" "+theirs[0][c], x, y, 1e-9)
		}
	}
}
