package main

import (
	"strings"
	"testing"
	"time"

	"almanac/internal/testkit"
)

func TestTargetsAreJudgedFromWhatWasTimed(t *testing.T) {
	took := func(seconds float64, peakMiB int64) cost {
		return cost{wall: time.Duration(seconds * float64(time.Second)), peakMiB: peakMiB}
	}
	rain, growing := result{shape: "rain"}, result{shape: "growing"}
	for _, c := range []cost{took(9, 100), took(3, 1536), took(4, 100)} {
		rain.whole.add("observe", c)
	}
	rain.whole.add(modelsScript, took(8, 4096))
	rain.whole.add("export", took(7, 100))
	rain.whole.add("changes", took(0.25, 100))
	rain.whole.add("all of history", took(5, 4096))
	growing.whole.add(oneMoreDay, took(3, 100))
	growing.tenth.add(oneMoreDay, took(2, 100))
	results := []result{rain, growing, {shape: "backlog"}}

	var found []string
	for _, row := range targetsTable(results, true).Rows {
		found = append(found, strings.Join(row[1:], "|"))
	}
	testkit.Equal(t, "rows", strings.Join(found, "\n"), `rain|2.00|at least 2|yes|
rain|0.88|at most 0.75|no|
growing|1.50|at most 1.25|no|
rain|0.25|at most 0.3|yes|changes
rain|1.50|at most 1|no|observe`)
	testkit.Equal(t, "when scaled", targetsTable(results, false).Rows[0][4], "other size")
}

func TestScoresMustBeTheScripts(t *testing.T) {
	const theirs = "predictor,brier\na,0.25\n"
	testkit.Check(t, requireSameScores("predictor,brier,n_warm\na,0.2500000000001,7\n", theirs))
	for _, ours := range []string{"predictor,brier\na,0.26\n", "predictor,brier\nb,0.25\n", "predictor\na\n", "predictor,brier\n"} {
		testkit.Fails(t, requireSameScores(ours, theirs), "wanted the script's")
	}
}
