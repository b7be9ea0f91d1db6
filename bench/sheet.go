package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"almanac/internal/text"
)

// cost is what one process took.
type cost struct {
	wall, cpu time.Duration
	peakMiB   int64
}

// then is the cost of c followed by next.
func (c cost) then(next cost) cost {
	return cost{c.wall + next.wall, c.cpu + next.cpu, max(c.peakMiB, next.peakMiB)}
}

// sheet is what one trial found.
type sheet struct {
	// works are the names of what was timed, in order.
	works   []string
	samples map[string][]cost
	// against gives the work that another is set beside.
	against map[string]string
	// These are taken after the main job, and are zero if it has no capsules.
	warehouseBytes, gzippedBytes int64
}

func (s *sheet) add(work string, c cost) {
	if s.samples == nil {
		s.samples, s.against = map[string][]cost{}, map[string]string{}
	}
	if s.samples[work] == nil {
		s.works = append(s.works, work)
	}
	s.samples[work] = append(s.samples[work], c)
}

// compare has the table give the time of each of works as a multiple of reference's, if that was timed.
func (s *sheet) compare(reference string, works ...string) {
	if s.samples[reference] == nil {
		return
	}
	for _, work := range works {
		s.against[work] = reference
	}
}

// cost gives the sample of median time, with the highest peak of any. It is zero for work that was not timed.
func (s *sheet) cost(work string) cost {
	samples := slices.SortedFunc(slices.Values(s.samples[work]), func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	if len(samples) == 0 {
		return cost{}
	}
	median := samples[len(samples)/2]
	for _, sample := range samples {
		median.peakMiB = max(median.peakMiB, sample.peakMiB)
	}
	return median
}

// timeRatio is zero unless both were timed.
func (s *sheet) timeRatio(work, reference string) float64 {
	return ratio(s.cost(work).wall, s.cost(reference).wall)
}

func ratio[T ~int64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func (s *sheet) sizes() string {
	if s.gzippedBytes == 0 {
		return ""
	}
	return fmt.Sprintf("The warehouse is %s, %.2f times the gzipped capsules.\n", text.Bytes(s.warehouseBytes), ratio(s.warehouseBytes, s.gzippedBytes))
}

func (s *sheet) table() text.Table {
	table := text.Table{Header: []string{"work", "seconds", "CPU seconds", "peak MiB", "ratio of times"}}
	for _, work := range s.works {
		c, compared := s.cost(work), ""
		if reference, ok := s.against[work]; ok {
			compared = fmt.Sprintf("%.2f x %s", s.timeRatio(work, reference), reference)
		}
		table.Add(work, figure(c.wall.Seconds(), 2), figure(c.cpu.Seconds(), 2), figure(c.peakMiB, 0), compared)
	}
	return table
}

func growthTable(tenth, whole sheet) text.Table {
	table := text.Table{Header: []string{"work", "seconds, tenth", "whole", "growth", "peak MiB, tenth", "whole", "growth"}}
	for _, work := range whole.works {
		small, large := tenth.cost(work), whole.cost(work)
		table.Add(work, figure(small.wall.Seconds(), 2), figure(large.wall.Seconds(), 2), figure(ratio(large.wall, small.wall), 2),
			figure(small.peakMiB, 0), figure(large.peakMiB, 0), figure(ratio(large.peakMiB, small.peakMiB), 2))
	}
	return table
}

// figure leaves blank what was not measured.
func figure[T int64 | float64](value T, decimals int) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf("%.*f", decimals, float64(value))
}
