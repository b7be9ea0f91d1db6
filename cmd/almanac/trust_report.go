package main

import (
	"fmt"
	"time"

	"almanac/analytics/trust"
	"almanac/ingest/evidence"
	"almanac/internal/text"
)

func describeEvidence(p *page, r evidence.Report) {
	p.field("Read", "%s on %s", text.Count(r.Rows, "row"), text.Count(r.Subjects, "subject"))
	describeReadings(p, r.Reading)
	p.field("Imported", "%s", text.Count(r.New, "new item"))
	if r.Repeats > 0 {
		p.field("Repeats", "%s equal to an item already held or read", text.Count(r.Repeats, "row"))
	}
	if len(r.Alike) > 0 {
		p.field("Warning", "%q and %q look alike and count as two subjects (%s in all; --json lists them)", r.Alike[0][0], r.Alike[0][1], text.Count(len(r.Alike), "such pair"))
	}
	if r.Future > 0 {
		p.field("Future", "%s dated after now, which will count from then on", text.Count(r.Future, "row"))
	}
}

func describeCycle(p *page, r trust.Report) {
	c := r.Cycle
	p.field("Trust index", "%s", r.Scale)
	p.field("Cycle", "%d, as of %s, computed %s", c.ID, text.Time(c.ReferenceTime), text.Time(c.RecordedAt.Truncate(time.Second)))
	p.field("Coefficients", "%s (%.12s)", c.CoefficientSet, c.CoefficientFingerprint)
	p.field("Market", "%.4f over %s; standard deviation %.4f, from %.4f to %.4f", c.Index, text.Count(c.Subjects, "subject"), c.Spread, c.Lowest, c.Highest)
	p.blank()
	if r.History == nil {
		p.table(trustTable(r.Scores, false))
		describeLeftOut(p, c.Subjects-len(r.Scores))
		return
	}
	p.table(trustTable(r.History, true))
	p.blank()
	families := text.Table{Header: []string{"family", "weight", "score", "items", "in bursts"}}
	for _, f := range r.Families {
		families.Add(f.Family, fmt.Sprint(f.Weight), fmt.Sprintf("%.6f", f.Score), text.Number(f.Items), text.Number(f.Bursts))
	}
	p.table(families)
}

func describeLeftOut(p *page, subjects int) {
	if subjects > 0 {
		p.linef("and %s; --limit 0 with `show` or `project` lists all", text.Count(subjects, "more subject"))
	}
}

func trustTable(scores []trust.Score, isDated bool) text.Table {
	row := func(subject, date string, rest ...string) []string {
		if isDated {
			return append([]string{subject, date}, rest...)
		}
		return append([]string{subject}, rest...)
	}
	table := text.Table{Header: row("subject", "as of", "index", "band", "confidence", "raw", "floor", "items")}
	for _, s := range scores {
		table.Add(row(s.Subject, text.Time(s.ReferenceTime),
			text.Score(&s.Index), s.Band, text.Score(&s.Confidence), text.Score(&s.Raw), text.Score(&s.Floor), text.Number(s.Items))...)
	}
	return table
}

func describeProjection(p *page, r trust.Projection, isOfAll bool) {
	p.field("Trust index", "%s", r.Scale)
	p.field("Projected", "from cycle %d, as of %s, computed %s", r.From.ID, text.Time(r.From.ReferenceTime), text.Time(r.ComputedAt.Truncate(time.Second)))
	p.field("Assuming", "no more evidence, and a cycle every %s", text.Age(time.Duration(r.PaceSeconds*float64(time.Second))))
	p.field("Coefficients", "%s (%.12s)", r.CoefficientSet, r.CoefficientFingerprint)
	p.blank()
	market := text.Table{Header: []string{"as of", "market", "subjects", "deviation", "floor"}}
	bySubject := map[string][]trust.Score{}
	for _, c := range r.Cycles {
		market.Add(text.Time(c.ReferenceTime), text.Score(&c.Index), text.Number(c.Subjects), text.Score(&c.Spread), text.Score(&c.Floor))
		for _, s := range c.Scores {
			bySubject[s.Subject] = append(bySubject[s.Subject], s)
		}
	}
	p.table(market)
	p.blank()
	// A subject that is scored stays scored, so the last date has them all.
	last := r.Cycles[len(r.Cycles)-1]
	var scores []trust.Score
	for _, s := range last.Scores {
		scores = append(scores, bySubject[s.Subject]...)
	}
	p.table(trustTable(scores, true))
	if isOfAll {
		describeLeftOut(p, last.Subjects-len(last.Scores))
	}
}
