package chart

import (
	"fmt"
	"math"
	"time"

	"almanac/internal/text"
)

// Day is the mean Brier scores of the N forecasts that were scored on one date.
type Day struct {
	Date             time.Time
	N                int
	Brier, Reference float64
}

// mostMarks is how many marks can still be told apart on a phone.
const mostMarks = 32

// period is a way to pool days.
type period struct {
	name string
	days int
	// layout writes a period's first day in full, and tickLayout on the axis.
	layout, tickLayout string
	start              func(time.Time) time.Time
}

var periods = []period{
	{"day", 1, time.DateOnly, "2 Jan", func(t time.Time) time.Time { return t }},
	{"week", 7, "from " + time.DateOnly, "2 Jan", func(t time.Time) time.Time { return t.AddDate(0, 0, -(int(t.Weekday())+6)%7) }},
	{"month", 30, "Jan 2006", "Jan 2006", func(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.Day()) }},
	{"year", 365, "2006", "2006", func(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.YearDay()) }},
}

// pool joins days into the shortest periods of which their span has few enough.
func pool(days []Day) (by period, pooled []Day) {
	span := int(days[len(days)-1].Date.Sub(days[0].Date).Hours() / 24)
	for _, by = range periods {
		if span/by.days < mostMarks {
			break
		}
	}
	for _, day := range days {
		if start := by.start(day.Date); len(pooled) == 0 || !pooled[len(pooled)-1].Date.Equal(start) {
			pooled = append(pooled, Day{Date: start})
		}
		p := &pooled[len(pooled)-1]
		p.N += day.N
		weight := float64(day.N) / float64(p.N)
		// The conversions forbid a fused multiply-add, so that every processor writes the same page.
		p.Brier += float64(weight * (day.Brier - p.Brier))
		p.Reference += float64(weight * (day.Reference - p.Reference))
	}
	return by, pooled
}

// gridStep is the round number of which at most five reach highest.
func gridStep(highest float64) float64 {
	for _, step := range []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1} {
		if highest <= 5*step {
			return step
		}
	}
	return 0.2
}

// OverTime draws the Brier scores of a series and of its reference on a true time axis.
// days are in order, and at least one. A long span is pooled by week, month or year.
func OverTime(series, reference string, days []Day) Chart {
	by, pooled := pool(days)
	c := Chart{
		Title: "Brier score by " + by.name, XLabel: by.name + " of scoring",
		Line: line{Name: series}, Reference: line{Name: reference},
		Columns: []string{"When", series, reference, "Scored"},
	}
	highest := 0.0
	for _, p := range pooled {
		highest = max(highest, p.Brier, p.Reference)
	}
	step := gridStep(highest)
	steps := max(1, math.Ceil(highest/step))
	for i := 0.0; i <= steps; i++ {
		c.YTicks = append(c.YTicks, tick{i / steps, fmt.Sprintf("%.3g", i*step)})
	}
	first, last := pooled[0].Date, pooled[len(pooled)-1].Date
	for _, p := range pooled {
		x, y := 0.5, p.Brier/step/steps
		if last.After(first) {
			x = (1 + 23*p.Date.Sub(first).Hours()/last.Sub(first).Hours()) / 25
		}
		// Labels are this far apart so that they do not touch on a phone.
		if len(c.XTicks) == 0 || x-c.XTicks[len(c.XTicks)-1].At > 0.26 {
			c.XTicks = append(c.XTicks, tick{x, p.Date.Format(by.tickLayout)})
		}
		c.Line.add(x, y)
		c.Reference.add(x, p.Reference/step/steps)
		cells := []string{p.Date.Format(by.layout), text.Score(&p.Brier), text.Score(&p.Reference), text.Number(p.N)}
		c.Marks = append(c.Marks, mark{X: x, Y: y, Size: 7, Cells: cells})
	}
	return c
}
