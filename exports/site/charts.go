package site

import (
	"errors"
	"slices"
	"time"

	"almanac/exports/site/chart"
)

// reliability draws the points of the published series.
func reliability(points []Point) chart.Chart {
	byMethod := map[string][]chart.Bin{}
	for _, p := range points {
		if p.Predictor == published {
			byMethod[p.Method] = append(byMethod[p.Method], chart.Bin{From: p.From, To: p.To, Probability: p.Probability, Observed: p.Observed, N: p.N})
		}
	}
	return chart.Reliability("Stayed", byMethod["binned"], byMethod["isotonic"])
}

// ReliabilityChart draws how often states stayed against how likely that was said to be.
func (h home) ReliabilityChart() chart.Chart { return reliability(h.Calibration) }

type kindChart struct {
	Kind  string
	Chart chart.Chart
}

// KindCharts draws the calibration of the kinds with the most scores. A lone kind needs none: the first chart is its own.
func (h home) KindCharts() (charts []kindChart) {
	const mostCharts = 12
	if len(h.ByKind) < 2 {
		return nil
	}
	largest := slices.SortedStableFunc(slices.Values(h.ByKind), func(a, b Part) int { return b.N - a.N })
	for _, part := range largest[:min(mostCharts, len(largest))] {
		points := slices.DeleteFunc(slices.Clone(h.CalibrationByKind), func(p Point) bool { return p.Kind != part.Kind })
		charts = append(charts, kindChart{part.Kind, reliability(points)})
	}
	return charts
}

// TimeChart draws the Brier score over time, beside the reference's.
func (h home) TimeChart() (chart.Chart, error) {
	if len(h.ByDay) == 0 {
		return chart.Chart{}, errors.New("found a headline without by_day")
	}
	days := make([]chart.Day, len(h.ByDay))
	for i, p := range h.ByDay {
		date, err := time.Parse(time.DateOnly, p.Day)
		if err != nil {
			return chart.Chart{}, err
		}
		days[i] = chart.Day{Date: date, N: p.N, Brier: p.Brier, Reference: p.ReferenceBrier}
	}
	return chart.OverTime("Published", "Base rate", days), nil
}
