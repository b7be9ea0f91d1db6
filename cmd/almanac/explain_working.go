package main

import (
	"fmt"
	"strconv"

	"almanac/analytics/reports/explain"
	"almanac/internal/text"
)

func describeWorking(p *page, w explain.Working) {
	p.linef("%s works it out so; `almanac definitions show %[1]s` has the formulas.", w.Predictor)
	if len(w.Counts) > 0 {
		counts := text.Table{Header: []string{"count", "group", "stayed", "of", "sum of brier"}, Wrap: true}
		for _, c := range w.Counts {
			counts.Add(c.Call, c.Group, fmt.Sprintf("%.6g", c.S), fmt.Sprintf("%.6g", c.N), text.Score(c.Brier))
		}
		p.blank()
		p.table(counts)
	}
	values := text.Table{Header: []string{"step", "value"}}
	for _, v := range w.Values {
		if number, err := strconv.ParseFloat(v.Value, 64); err == nil {
			v.Value = fmt.Sprintf("%.4f", number)
		}
		values.Add(v.Name, v.Value)
	}
	p.blank()
	p.table(values)
	p.blank()
}
