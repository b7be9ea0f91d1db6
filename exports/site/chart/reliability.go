package chart

import (
	"fmt"
	"math"

	"almanac/internal/text"
)

// Bin is the forecasts whose probabilities lie between From and To.
type Bin struct {
	From, To float64
	// Probability is their mean, and Observed the share that came true.
	Probability, Observed float64
	N                     int
}

// cells gives the bin's values, with its edges to so many decimals.
func (b Bin) cells(decimals int) []string {
	edges := fmt.Sprintf("%.*f to %.*f", decimals, b.From, decimals, b.To)
	return []string{edges, fmt.Sprintf("%.3f", b.Probability), fmt.Sprintf("%.3f", b.Observed), text.Number(b.N)}
}

// Reliability draws how often forecasts came true against how likely that was said to be. The bins are dots, and
// the blocks of an isotonic fit, if any, a line; both are in ascending order. happened names the event, as in "Stayed".
func Reliability(happened string, bins, fit []Bin) Chart {
	c := Chart{
		Title: "Reliability diagram", XLabel: "stated probability",
		Line: line{Name: "isotonic fit"}, Reference: line{Name: "perfectly calibrated"},
		Columns: []string{"Probabilities", "Stated", happened, "Scored"},
	}
	c.Reference.add(0, 0)
	c.Reference.add(1, 1)
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		c.XTicks = append(c.XTicks, tick{share, fmt.Sprint(share)})
	}
	c.YTicks = c.XTicks
	for _, block := range fit {
		c.Line.add(block.From, block.Observed)
		c.Line.add(block.To, block.Observed)
		c.LineCells = append(c.LineCells, block.cells(3))
	}
	largest := 1
	for _, bin := range bins {
		largest = max(largest, bin.N)
	}
	for _, bin := range bins {
		c.Marks = append(c.Marks, mark{
			X: bin.Probability, Y: bin.Observed, Size: 7 + int(15*math.Sqrt(float64(bin.N)/float64(largest))),
			Cells: bin.cells(1),
		})
	}
	return c
}
