package site

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"almanac/internal/claims"
)

// headlineQuery gives the headline figure from the scores, in a warehouse or an export.
const headlineQuery = "SELECT avg(brier) FROM scores WHERE predictor = 'published'"

// claims states the headline figures. Each query runs on the warehouse and on the export alike.
func (s *Summary) claims() []claims.Claim {
	// Before the first run the counts are zero, as of any time before it.
	asOf := cmp.Or(s.Cutoff, time.Unix(0, 0)).UTC()
	var all []claims.Claim
	add := func(name, query string, stated, tolerance float64) {
		all = append(all, claims.Claim{Name: name, Query: query, Stated: stated, Tolerance: tolerance, AsOf: asOf})
	}
	if h := s.Headline; h != nil {
		add("Brier score of published", headlineQuery, h.Brier, 1e-9)
		for name, value := range map[string]float64{"reliability": h.Reliability, "resolution": h.Resolution, "uncertainty": h.Uncertainty} {
			add(name+" of published", "SELECT "+name+" FROM scoreboard WHERE forecast_set = 'capsules' AND predictor = 'published'", value, 1e-9)
		}
		slices.SortFunc(all[1:], func(a, b claims.Claim) int { return strings.Compare(a.Name, b.Name) })
	}
	for _, row := range s.Scoreboard {
		if isBaseline(row.Predictor) {
			add("Brier score of "+row.Predictor, strings.Replace(headlineQuery, published, row.Predictor, 1), row.Brier, 1e-9)
		}
	}
	add("predictions", "SELECT count(*) FROM reactions", float64(s.Coverage.Predictions), 0)
	for _, status := range (home{Summary: s}).Statuses() {
		add("predictions that are "+status.Name, "SELECT count(*) FROM outcomes WHERE status = '"+status.Name+"'", float64(status.N), 0)
	}
	return all
}
