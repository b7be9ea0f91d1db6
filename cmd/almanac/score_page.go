package main

import (
	"fmt"
	"slices"

	"almanac/analytics/scoring"
	"almanac/exports/scorepage"
	"almanac/exports/site/chart"
	"almanac/internal/text"
	"almanac/schema"
)

// mostDetailed is how many predictors a document compares in pairs, and draws.
const mostDetailed = 20

// scorePage has all that the terminal shows, then the pairs, and then the charts if there are curves.
func scorePage(r scoreReport) scorepage.Page {
	var p page
	describeScores(&p, r)
	document := scorepage.Page{Title: "Scores of " + r.Set, Blocks: p.blocks}
	leaders := r.Standings[:min(len(r.Standings), mostDetailed)]
	pairs := text.Table{Header: append([]string{"predictor"}, comparisonHeader("against")...)}
	for i, a := range leaders {
		for _, b := range leaders[i+1:] {
			if at := slices.IndexFunc(r.Comparisons, func(c schema.Comparison) bool { return c.A == a.Predictor && c.B == b.Predictor }); at >= 0 {
				pairs.Add(append([]string{a.Predictor}, comparisonCells(b.Predictor, r.Comparisons[at])...)...)
			}
		}
		if charts := chartsOf(a.Predictor, r); len(charts) > 0 {
			document.Figures = append(document.Figures, scorepage.Figure{Predictor: a.Predictor, Charts: charts})
		}
	}
	if len(pairs.Rows) > 0 {
		document.Blocks = append(document.Blocks, scorepage.Block{Heading: "Comparisons"},
			scorepage.Block{Paragraph: "Each pair is compared on the questions that both answered. Below 0, the first did better."}, scorepage.Block{Table: &pairs})
	}
	if len(leaders) < len(r.Standings) {
		document.Blocks = append(document.Blocks, scorepage.Block{Paragraph: fmt.Sprintf("Only the first %d are shown in detail. The views comparisons and calibration have all.", mostDetailed)})
	}
	return document
}

func chartsOf(predictor string, r scoreReport) (charts []chart.Chart) {
	bins := map[string][]chart.Bin{}
	for _, p := range r.curves.Points {
		if p.Predictor == predictor {
			bins[p.Method] = append(bins[p.Method], chart.Bin{From: p.ProbabilityLow, To: p.ProbabilityHigh, Probability: p.MeanProbability, Observed: p.ObservedRate, N: p.N})
		}
	}
	happened := "Happened"
	if r.Set == scoring.Capsules {
		happened = "Stayed"
	}
	if len(bins) > 0 {
		charts = append(charts, chart.Reliability(happened, bins["binned"], bins["isotonic"]))
	}
	var days []chart.Day
	for _, d := range r.curves.Days {
		if d.Predictor == predictor {
			days = append(days, chart.Day{Date: d.Day, N: d.N, Brier: d.Brier, Reference: d.Reference})
		}
	}
	if len(days) > 0 {
		charts = append(charts, chart.OverTime(text.Clean(predictor), "Base rate", days))
	}
	return charts
}
