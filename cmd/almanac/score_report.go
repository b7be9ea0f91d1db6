package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/scoring"
	"almanac/internal/text"
	"almanac/schema"
)

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}

func interval(low, high *float64) string {
	if low == nil {
		return "-"
	}
	return text.Score(low) + " to " + text.Score(high)
}

var scoreHeader = []string{"n", "brier", "skill", "log loss", "reliability", "resolution", "uncertainty", "auc"}

func scoreCells(s schema.Scores) []string {
	cells := []string{text.Number(s.N)}
	for _, value := range []*float64{&s.Brier, s.Skill, &s.LogLoss, &s.Reliability, &s.Resolution, &s.Uncertainty, s.AUC} {
		cells = append(cells, text.Score(value))
	}
	return cells
}

func describeBoard(p *page, b scoring.Board) {
	if len(b.Standings) == 0 {
		p.linef("Nothing in %s has been scored yet.", b.Set)
		return
	}
	if b.Set == scoring.Capsules {
		p.prose(text.Count(b.Questions, "scored prediction") + " that a state would stay. A lower Brier score is better.")
	} else {
		p.linef("%s: %s, ranked on those that each pair shares", b.Set, text.Count(b.Questions, "resolved question"))
	}
	p.blank()
	standings := text.Table{Header: append([]string{"rank", "predictor", "coverage"}, scoreHeader...)}
	for _, s := range b.Standings {
		rank := "-"
		if s.Rank > 0 {
			rank = text.Number(s.Rank)
		}
		standings.Add(append([]string{rank, s.Predictor, percent(&s.Coverage)}, scoreCells(s.Scores)...)...)
	}
	p.table(standings)
	describeSkill(p, b)
	describeTiming(p, b.Timing)
	describeParts(p, b.By, b.Parts)
}

func describeSkill(p *page, b scoring.Board) {
	var skilled, unskilled, constant, missed []string
	reference, against := "", text.Table{}
	for _, s := range b.Standings {
		if s.CertainMisses > 0 {
			missed = append(missed, fmt.Sprintf("%s (%s)", s.Predictor, text.Number(s.CertainMisses)))
		}
		if s.Reference == nil {
			continue
		}
		reference = s.Reference.B
		against.Add(comparisonCells(s.Predictor, *s.Reference)...)
		if s.HasShownSkill() {
			skilled = append(skilled, s.Predictor)
		} else {
			unskilled = append(unskilled, s.Predictor)
		}
		if !s.HasShownSkill() && s.Reference.Verdict == "better" {
			constant = append(constant, s.Predictor)
		}
	}
	p.blank()
	if reference != "" {
		against.Header = comparisonHeader("against " + reference)
		p.table(against)
		p.blank()
	}
	timing := ""
	if b.RestsOnHindcasts() {
		timing = ", on hindcasts alone"
	}
	switch {
	case reference == "":
		p.prose("No predictor has shown skill: no prediction is warm yet, that is, made after its kind had 30 outcomes.")
	case len(skilled) == 0:
		p.prose("No predictor has shown skill beyond " + reference + timing + ".")
	default:
		p.prose("Skill beyond " + reference + " has been shown by " + strings.Join(skilled, ", ") + timing + ".")
		if len(unskilled) > 0 {
			p.prose("No skill beyond it has been shown by " + strings.Join(unskilled, ", ") + ".")
		}
	}
	if len(constant) > 0 {
		p.prose("A constant would have done as well as " + strings.Join(constant, ", ") + ".")
	}
	if b.Set == scoring.Capsules && reference != "" {
		p.prose("Ranks, skill and verdicts use the " + text.Count(b.Warm, "warm prediction") + ": those made after their kind had 30 outcomes. The other scores use all.")
	}
	if len(missed) > 0 {
		p.prose("Certain misses make the log loss infinite: " + strings.Join(missed, ", ") + ".")
	}
}

func comparisonHeader(first string) []string {
	return []string{first, "n", "brier difference", "95% interval", "verdict"}
}

func comparisonCells(name string, c schema.Comparison) []string {
	return []string{name, text.Number(c.N), text.Score(&c.Difference), interval(c.Low, c.High), c.Verdict}
}

func describeTiming(p *page, timing []scoring.PartScores) {
	switch {
	case len(timing) == 0:
	case timing[0].Part != timing[len(timing)-1].Part:
		describeParts(p, "timing", timing)
	case timing[0].Part == "live":
		p.prose("All are live: each prediction was recorded before its observation was made.")
	default:
		p.prose("All are hindcasts: no prediction was recorded before its observation was made.")
	}
}

func describeParts(p *page, by string, parts []scoring.PartScores) {
	if len(parts) == 0 {
		return
	}
	table := text.Table{Header: append([]string{by, "predictor"}, scoreHeader...)}
	// Skill rests on the warm predictions, so where those are not all, it says how many.
	hasCold := slices.ContainsFunc(parts, func(s scoring.PartScores) bool { return s.NWarm < s.N })
	if hasCold {
		table.Header = append(table.Header, "warm")
	}
	for _, s := range parts {
		cells := append([]string{cmp.Or(s.Part, "(none)"), s.Predictor}, scoreCells(s.Scores)...)
		if hasCold {
			cells = append(cells, text.Number(s.NWarm))
		}
		table.Add(cells...)
	}
	p.blank()
	p.table(table)
}
