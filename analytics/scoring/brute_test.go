package scoring_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"almanac/schema"
)

// This file computes the scores a second time, the slow and obvious way.

type scored struct {
	CapsuleID, Predictor, Subject, Day, Kind string
	Probability, Outcome, Reference          float64
	IsHindcast, IsCold                       bool
}

func square(x float64) float64 { return x * x }

func mean(rows []scored, value func(scored) float64) (total float64) {
	for _, r := range rows {
		total += value(r)
	}
	return total / float64(len(rows))
}

func outcome(r scored) float64     { return r.Outcome }
func probability(r scored) float64 { return r.Probability }
func brier(r scored) float64       { return square(r.Probability - r.Outcome) }

func groupBy[K comparable](rows []scored, key func(scored) K) map[K][]scored {
	groups := map[K][]scored{}
	for _, r := range rows {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}

// blocks pools adjacent violators.
func blocks(rows []scored, level func(scored) float64) (pooled [][]scored) {
	levels := groupBy(rows, level)
	for _, at := range slices.Sorted(maps.Keys(levels)) {
		block := levels[at]
		for len(pooled) > 0 && mean(pooled[len(pooled)-1], outcome) >= mean(block, outcome) {
			block, pooled = append(block, pooled[len(pooled)-1]...), pooled[:len(pooled)-1]
		}
		pooled = append(pooled, block)
	}
	return pooled
}

func bin(r scored) (k int) {
	for k < 9 && r.Probability >= float64(k+1)/10 {
		k++
	}
	return k
}

func onlyWarm(rows []scored) []scored {
	return slices.DeleteFunc(slices.Clone(rows), func(r scored) bool { return r.IsCold })
}

func bruteScores(rows []scored, level func(scored) float64) schema.Scores {
	n := float64(len(rows))
	s := schema.Scores{Predictor: rows[0].Predictor, N: len(rows), BaseRate: mean(rows, outcome), Brier: mean(rows, brier)}
	s.LogLoss = mean(rows, func(r scored) float64 { return -math.Log(math.Abs(1 - r.Outcome - r.Probability)) })
	s.Uncertainty = s.BaseRate * (1 - s.BaseRate)
	s.Reliability = s.Brier
	for _, block := range blocks(rows, level) {
		fit, weight := mean(block, outcome), float64(len(block))/n
		s.Reliability -= weight * mean(block, func(r scored) float64 { return square(fit - r.Outcome) })
		s.Resolution += weight * square(fit-s.BaseRate)
	}
	for _, members := range groupBy(rows, bin) {
		s.BinnedReliability += float64(len(members)) / n * square(mean(members, probability)-mean(members, outcome))
		s.BinnedResolution += float64(len(members)) / n * square(mean(members, outcome)-s.BaseRate)
	}
	s.BinnedRemainder = s.Brier - (s.BinnedReliability - s.BinnedResolution + s.Uncertainty)
	var pairs, ordered float64
	byOutcome := groupBy(rows, outcome)
	for _, yes := range byOutcome[1] {
		for _, no := range byOutcome[0] {
			pairs++
			if level(yes) > level(no) {
				ordered++
			} else if level(yes) == level(no) {
				ordered += 0.5
			}
		}
	}
	if pairs > 0 {
		s.AUC = new(ordered / pairs)
	}
	if warm := onlyWarm(rows); len(warm) > 0 {
		s.NWarm, s.WarmBrier, s.WarmUncertainty = len(warm), new(mean(warm, brier)), new(mean(warm, outcome)*(1-mean(warm, outcome)))
		if reference := mean(warm, func(r scored) float64 { return square(r.Reference - r.Outcome) }); reference > 0 {
			s.Skill = new(1 - *s.WarmBrier/reference)
		}
	}
	s.CertainMisses = len(groupBy(rows, brier)[1])
	return s
}

// studentT finds the 97.5% point by integrating the density, with t = sqrt(degrees) tan(angle).
func studentT(degrees int) float64 {
	area := func(upTo float64) (total float64) {
		const steps = 2000
		for i := range steps + 1 {
			weight := float64(2 + 2*(i%2))
			if i == 0 || i == steps {
				weight = 1
			}
			total += weight * math.Pow(math.Cos(upTo*float64(i)/steps), float64(degrees-1))
		}
		return total * upTo
	}
	low, high, wanted := 0.0, math.Pi/2, 0.95*area(math.Pi/2)
	for range 45 {
		if middle := (low + high) / 2; area(middle) < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Sqrt(float64(degrees)) * math.Tan(low)
}

// bruteComparison gives the mean difference and the half-width of its interval, which is 0 if there is none.
func bruteComparison(a, b []scored) (n int, difference, margin float64) {
	others := groupBy(b, func(r scored) string { return r.CapsuleID })
	shared := slices.DeleteFunc(onlyWarm(a), func(r scored) bool { return others[r.CapsuleID] == nil })
	d := func(r scored) float64 { return brier(r) - brier(others[r.CapsuleID][0]) }
	difference = mean(shared, d)
	variance := func(key func(scored) string) (v float64, clusters int) {
		groups := groupBy(shared, key)
		for _, members := range groups {
			v += square(float64(len(members)) * (mean(members, d) - difference))
		}
		return v * float64(len(groups)) / float64(len(groups)-1) / square(float64(len(shared))), len(groups)
	}
	bySubject, subjects := variance(func(r scored) string { return r.Subject })
	byDay, days := variance(func(r scored) string { return r.Day })
	byBoth, _ := variance(func(r scored) string { return r.Subject + r.Day })
	if min(subjects, days) > 1 {
		margin = studentT(min(subjects, days)-1) * math.Sqrt(max(bySubject, byDay, bySubject+byDay-byBoth))
	}
	return len(shared), difference, margin
}

func near(t testing.TB, what string, found, wanted, within float64) {
	t.Helper()
	if math.IsNaN(found) || found != wanted && math.Abs(found-wanted) > within {
		t.Errorf("%s: found %.15g, wanted %.15g", what, found, wanted)
	}
}

// orElse stands a number that no score can be in for an undefined one.
func orElse(value *float64) float64 {
	if value == nil {
		return 99
	}
	return *value
}

func figures(s schema.Scores) map[string]float64 {
	return map[string]float64{
		"n": float64(s.N), "base_rate": s.BaseRate, "brier": s.Brier, "log_loss": s.LogLoss, "certain_misses": float64(s.CertainMisses),
		"reliability": s.Reliability, "resolution": s.Resolution, "uncertainty": s.Uncertainty, "auc": orElse(s.AUC), "skill": orElse(s.Skill),
		"n_warm": float64(s.NWarm), "warm_brier": orElse(s.WarmBrier), "warm_uncertainty": orElse(s.WarmUncertainty),
		"binned_reliability": s.BinnedReliability, "binned_resolution": s.BinnedResolution, "binned_remainder": s.BinnedRemainder,
	}
}

func requireScores(t *testing.T, found, wanted schema.Scores) {
	t.Helper()
	for name, value := range figures(wanted) {
		near(t, wanted.Predictor+" "+name, figures(found)[name], value, 1e-11)
	}
}
