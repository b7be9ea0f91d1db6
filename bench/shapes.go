package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"almanac/internal/synth"
)

// input is what a user brings, and the commands that they would run on it.
type input interface {
	// write puts the input in the current folder, with so many later days beside it, and says what it is.
	write(ctx context.Context, seed uint64, scale float64, later int) (description string, err error)
	// timeMainJob starts without a warehouse.
	timeMainJob(context.Context, *trial)
	// timeTheRest follows the main job.
	timeTheRest(context.Context, *trial)
}

// shape is an input with a name.
type shape struct {
	name string
	input
	// isMainOnly marks a shape with nothing more to time, such as a variation on another that stresses loading.
	isMainOnly bool
	// isAboutGrowth has the shape timed at a tenth of its size too, with or without -growth.
	isAboutGrowth bool
}

var shapes = []shape{
	{name: "rain", input: realHistory("rain")},
	{name: "mcp-registry", input: realHistory("mcp-registry")},
	{name: "ci-tests", input: realHistory("ci-tests")},
	{name: "nitter-uptime", input: realHistory("nitter-uptime")},

	{name: "hourly", input: readings{days: 365, timesADay: 24, subjects: 20}},
	{name: "small-days", input: readings{days: 5000, timesADay: 1, subjects: 20}},
	{name: "large-days", input: readings{days: 30, timesADay: 1, subjects: 33_334}},
	{name: "growing", input: readings{days: 1000, timesADay: 1, subjects: 600}, isAboutGrowth: true},

	{name: "forecasts", input: forecasts{questions: 100_000, forecasters: 10}},
	{name: "evidence", input: evidence{items: 1_000_000, subjects: 10_000}},
	{name: "demo", input: demo{}, isMainOnly: true},

	{name: "backlog", input: archive(synth.Archive{Days: 16, PerDay: 12_500})},
	{name: "day", input: archive(synth.Archive{Days: 1, PerDay: 13_000})},
	{name: "year", input: archive(synth.Archive{Days: 365, PerDay: 13_000}), isAboutGrowth: true},
	{name: "small-batches", input: archive(synth.Archive{Days: 16, PerDay: 12_500, BatchSize: 50}), isMainOnly: true},
	{name: "huge-batch", input: archive(synth.Archive{Days: 1, PerDay: 1_000_000, OneKind: true}), isMainOnly: true},
	{name: "8kb", input: archive(synth.Archive{Days: 8, PerDay: 13_000, Padding: 6000}), isMainOnly: true},
}

func shapeNames() (names []string) {
	for _, s := range shapes {
		names = append(names, s.name)
	}
	return names
}

func shapesNamed(names []string) (found []shape, err error) {
	for _, name := range names {
		i := slices.Index(shapeNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("found the shape %q, wanted one of %s", name, strings.Join(shapeNames(), ", "))
		}
		found = append(found, shapes[i])
	}
	return found, nil
}

// lastMidnight ends every synthetic history. It is past, so that each day's run is due.
var lastMidnight = time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)

func scaled(n int, scale float64) int { return max(1, int(float64(n)*scale)) }

// scaledHistory scales what the shape is large in: the days of a long history, or else each day's rows.
func scaledHistory(days, perDay int, scale float64) (scaledDays, scaledPerDay int) {
	if days >= 100 {
		return scaled(days, scale), perDay
	}
	return days, scaled(perDay, scale)
}
