package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"almanac/internal/text"
)

// forecasts is a synthetic set, in which each forecaster is noisier than the last.
type forecasts struct{ questions, forecasters int }

const (
	forecastsFile  = "synthetic.csv"
	signalsFile    = "signals.csv"
	importAndScore = "import and scoreboard"
	sklearnScript  = "pandas and scikit-learn"
)

//go:embed score_with_sklearn.py
var scoreWithSklearn string

func (f forecasts) write(_ context.Context, seed uint64, scale float64, _ int) (string, error) {
	random, rows := rand.New(rand.NewPCG(seed, 0)), []byte("question_id,forecaster,probability,outcome\n")
	signals := []byte("question_id,signal,delta\n")
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	questions := scaled(f.questions, scale)
	for question := range questions {
		logit := 1.5 * random.NormFloat64()
		outcome := math.Floor(random.Float64() + logistic(logit))
		for forecaster := range f.forecasters {
			p := logistic(logit + 0.1*float64(forecaster+1)*random.NormFloat64())
			rows = fmt.Appendf(rows, "q%06d,model-%d,%v,%v\n", question, forecaster, p, outcome)
		}
		signals = fmt.Appendf(signals, "q%06d,hint,%.2f\nq%06[1]d,noise,%.2[3]f\n", question, (outcome-0.5)/10, 0.05*math.Sin(float64(question)))
	}
	description := fmt.Sprintf("%s of %s, seed %d", text.Count(questions*f.forecasters, "synthetic forecast"), text.Count(questions, "question"), seed)
	return description, errors.Join(os.WriteFile(forecastsFile, rows, 0o644), os.WriteFile(signalsFile, signals, 0o644))
}

func (forecasts) timeMainJob(ctx context.Context, t *trial) {
	loading, _ := t.execute(ctx, t.program, "forecast", "import", forecastsFile, "--set", "synthetic")
	scoring, ours := t.execute(ctx, t.program, "query", "--format", "csv", "SELECT * EXCLUDE (forecast_set) FROM scoreboard ORDER BY predictor")
	if t.err != nil {
		return
	}
	t.add("forecast import", loading)
	t.add("query: scoreboard", scoring)
	t.add(importAndScore, loading.then(scoring))
	if t.python != "" {
		theirs := t.timeProgram(ctx, sklearnScript, t.python, "-c", scoreWithSklearn, forecastsFile)
		t.failed(requireSameScores(ours, theirs))
		t.compare(importAndScore, sklearnScript)
	}
}

func (forecasts) timeTheRest(ctx context.Context, t *trial) {
	t.time(ctx, "forecast import, nothing new", "forecast", "import", forecastsFile, "--set", "synthetic")
	t.timeRead(ctx, "score", "score", "--set", "synthetic")
	middle := gjson.Get(t.ask(ctx, "query", "--json", "SELECT median(question_id) AS id FROM forecast_scores"), "0.id").Str
	for _, line := range []string{"council", "signals " + signalsFile + " --base model-1", "stakes --predictor model-0 --market model-1"} {
		args := strings.Fields("forecast " + line + " --set synthetic --split " + middle)
		t.time(ctx, "forecast "+args[1], args...)
	}
	t.timeViews(ctx)
	t.timeLines(ctx, "backup saved")
	if !t.isQuick {
		t.timeLines(ctx, "verify saved", "restore saved --db restored.duckdb")
	}
	t.timeLines(ctx, "forecast drop --set synthetic")
}

// requireSameScores makes sure that both sides did the same work. The scoreboard has more columns, after
// the script's. Neither CSV has a quoted cell.
func requireSameScores(ours, theirs string) error {
	isSameCell := func(a, b string) bool {
		x, xErr := strconv.ParseFloat(a, 64)
		y, yErr := strconv.ParseFloat(b, 64)
		return a == b || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-9
	}
	isSameRow := func(a, b string) bool {
		found, wanted := strings.Split(a, ","), strings.Split(b, ",")
		return len(found) >= len(wanted) && slices.EqualFunc(found[:len(wanted)], wanted, isSameCell)
	}
	if !slices.EqualFunc(strings.Fields(ours), strings.Fields(theirs), isSameRow) {
		return fmt.Errorf("found the scoreboard\n%swanted the script's\n%s", ours, theirs)
	}
	return nil
}
