package site

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// The plotting area, in the units of a chart's viewBox of 400 by 320.
const (
	plotLeft, plotRight = 48.0, 384.0
	plotTop, plotBottom = 12.0, 272.0
)

// chart is the geometry of one SVG figure. The template draws it.
type chart struct {
	XTicks, YTicks []tick
	// Line is the published series, and Reference what it is judged against.
	Line, Reference string
	Dots            []dot
}

type tick struct {
	At    string
	Label string
}

type dot struct{ X, Y, Radius, Title string }

// across and up place a share, from 0 to 1, of the way along an axis.
func across(share float64) string { return fmt.Sprintf("%.1f", plotLeft+share*(plotRight-plotLeft)) }
func up(share float64) string     { return fmt.Sprintf("%.1f", plotBottom-share*(plotBottom-plotTop)) }

func vertex(x, y float64) string { return across(x) + "," + up(y) + " " }

// ReliabilityChart draws how often states stayed against how likely that was said to be.
func (h home) ReliabilityChart() chart {
	c := chart{Reference: vertex(0, 0) + vertex(1, 1)}
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		label := fmt.Sprint(share)
		c.XTicks, c.YTicks = append(c.XTicks, tick{across(share), label}), append(c.YTicks, tick{up(share), label})
	}
	var line strings.Builder
	for _, p := range h.Calibration {
		switch {
		case p.Predictor != published:
		case p.Method == "isotonic":
			line.WriteString(vertex(p.From, p.Observed) + vertex(p.To, p.Observed))
		default:
			radius := 2.5 + 9*math.Sqrt(float64(p.N)/float64(h.Headline.N))
			title := fmt.Sprintf("said %.3f, stayed %.3f, n = %d", p.Probability, p.Observed, p.N)
			c.Dots = append(c.Dots, dot{across(p.Probability), up(p.Observed), fmt.Sprintf("%.1f", radius), title})
		}
	}
	c.Line = line.String()
	return c
}

// mostDots is how many days can each have a dot before they would merge.
const mostDots = 60

// DailyChart draws each day's Brier score beside the reference's, on a true time axis.
func (h home) DailyChart() chart {
	dayOf := func(p Part) time.Time {
		day, _ := time.Parse(time.DateOnly, p.Day) // the engine wrote it
		return day
	}
	first, last := dayOf(h.ByDay[0]), dayOf(h.ByDay[len(h.ByDay)-1])
	along := func(day time.Time) float64 {
		if first.Equal(last) {
			return 0.5
		}
		return 0.05 + 0.9*float64(day.Sub(first))/float64(last.Sub(first))
	}
	step := 0.05
	for _, p := range h.ByDay {
		for max(p.Brier, p.ReferenceBrier) > 6*step {
			step += 0.05
		}
	}
	var c chart
	for i := range 7 {
		c.YTicks = append(c.YTicks, tick{up(float64(i) / 6), fmt.Sprintf("%.2f", float64(i)*step)})
	}
	days := int(last.Sub(first).Hours() / 24)
	for i := 0; i <= days; i += max(1, (days+3)/4) {
		day, layout := first.AddDate(0, 0, i), "2 Jan"
		if days > 300 {
			layout = "Jan 2006"
		}
		c.XTicks = append(c.XTicks, tick{across(along(day)), day.Format(layout)})
	}
	var line, reference strings.Builder
	for _, p := range h.ByDay {
		x, y := along(dayOf(p)), p.Brier/(6*step)
		line.WriteString(vertex(x, y))
		reference.WriteString(vertex(x, p.ReferenceBrier/(6*step)))
		if len(h.ByDay) <= mostDots {
			c.Dots = append(c.Dots, dot{across(x), up(y), "2.5", fmt.Sprintf("%s: %.4f, n = %d", p.Day, p.Brier, p.N)})
		}
	}
	c.Line, c.Reference = line.String(), reference.String()
	return c
}
