package main

import (
	"fmt"
	"slices"
	"strings"

	"almanac/internal/text"
)

// result is what was found for one shape. Its tenth is empty unless growth was measured.
type result struct {
	shape        string
	whole, tenth sheet
}

// target is a bound on a figure, for some shapes.
type target struct {
	what   string
	shapes []string
	// measure gives zero if the run did not time what it needs. It may name the work that set the figure.
	measure func(result) (found float64, work string)
	bound   float64
	isFloor bool
}

var (
	years = []string{"rain", "hourly", "year"}
	// jobs are the commands that work within a limit of memory.
	jobs = []string{"observe", "ingest", "run", "export", "daily", "publish", "backup", "restore", "replay", "rebuild"}
)

var targets = []target{
	{what: "observe, times as fast as the script", shapes: []string{"rain"}, measure: timeRatio(modelsScript, "observe"), bound: 2, isFloor: true},
	{what: "export, against the script's time", shapes: []string{"rain"}, measure: timeRatio("export", modelsScript), bound: 0.75},
	{what: "ingest, times as fast as the script", shapes: []string{"backlog"}, measure: timeRatio(baselineScript, "ingest"), bound: 3, isFloor: true},
	{what: "run, against ingest", shapes: []string{"backlog"}, measure: timeRatio("run", "ingest"), bound: 1},
	{what: "export, against ingest", shapes: []string{"backlog"}, measure: timeRatio("export", "ingest"), bound: 1.5},
	{what: "to scoreboard, times as fast as the script", shapes: []string{"forecasts"}, measure: timeRatio(sklearnScript, importAndScore), bound: 2, isFloor: true},
	{what: "one more day, with ten times the history", shapes: []string{"growing", "hourly", "small-days", "year"}, measure: growthOfADay, bound: 1.25},
	{what: "seconds for the slowest everyday read", shapes: years, measure: slowestEverydayRead, bound: 0.3},
	{what: "warehouse, against its gzipped capsules", shapes: []string{"backlog", "year"}, measure: warehouseRatio, bound: 3.5},
	{what: "peak GiB of a job", shapes: append([]string{"large-days", "huge-batch"}, years...), measure: peakOfJobs, bound: 1},
}

func timeRatio(work, reference string) func(result) (float64, string) {
	return func(r result) (float64, string) { return r.whole.timeRatio(work, reference), "" }
}

func growthOfADay(r result) (float64, string) {
	return ratio(r.whole.cost(oneMoreDay).wall, r.tenth.cost(oneMoreDay).wall), ""
}

func warehouseRatio(r result) (float64, string) {
	return ratio(r.whole.warehouseBytes, r.whole.gzippedBytes), ""
}

func slowestEverydayRead(r result) (seconds float64, slowest string) {
	for _, read := range everydayReads("", "") {
		if found := r.whole.cost(read.work).wall.Seconds(); found > seconds {
			seconds, slowest = found, read.work
		}
	}
	return seconds, slowest
}

func peakOfJobs(r result) (gib float64, largest string) {
	for _, work := range r.whole.works {
		command, _, _ := strings.Cut(work, " ")
		if found := float64(r.whole.cost(work).peakMiB) / 1024; found > gib && slices.Contains(jobs, strings.TrimSuffix(command, ",")) {
			gib, largest = found, work
		}
	}
	return gib, largest
}

// targetsTable has a row for each target and shape that was measured.
func targetsTable(results []result, isFullSize bool) text.Table {
	table := text.Table{Header: []string{"target", "shape", "found", "wanted", "met", "set by"}}
	for _, t := range targets {
		for _, r := range results {
			found, work := t.measure(r)
			if found == 0 || !slices.Contains(t.shapes, r.shape) {
				continue
			}
			wanted, isMet := fmt.Sprint("at most ", t.bound), found <= t.bound
			if t.isFloor {
				wanted, isMet = fmt.Sprint("at least ", t.bound), found >= t.bound
			}
			verdict := "no"
			switch {
			case !isFullSize:
				verdict = "other size"
			case isMet:
				verdict = "yes"
			}
			table.Add(t.what, r.shape, figure(found, 2), wanted, verdict, work)
		}
	}
	return table
}
