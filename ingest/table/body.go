package table

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func errWidth(found, wanted int) error {
	return fmt.Errorf("found %d cells, wanted the header's %d: quote any cell that holds the delimiter", found, wanted)
}

// copyBody copies the rows that are data, and notes the others.
func (t *Table) copyBody(rows iter.Seq[row], h header, to *textCopy) error {
	if h.doubt != nil {
		return h.doubt
	}
	if err := checkWidth(len(h.names)); err != nil {
		return err
	}
	t.Reading.Header = h.line
	for _, name := range h.names {
		t.addColumn(name, Column{})
	}
	keep := func(rows ...row) error {
		for _, r := range rows {
			if len(r.cells) > len(h.names) && r.fault == nil && slices.ContainsFunc(r.cells[len(h.names):], isFilled) {
				r.fault = errWidth(len(r.cells), len(h.names))
			}
			if r.fault != nil {
				return atLine(r.line, r.fault)
			}
			to.add(r.line, r.cells[:min(len(r.cells), len(h.names))], nil)
		}
		return nil
	}
	// foot holds what may be totals and notes, until a row of data follows them.
	var foot []row
	lastLine := 0
	for r := range rows {
		isApart := len(foot) > 0 || r.line > lastLine+1
		lastLine = r.line
		switch why := t.whyNotData(r, h); {
		case why != "":
			t.Reading.passOver(r.line, why)
		case r.line == h.line:
		case !t.options.KeepsAll && len(h.names) > 1 && to.rows > 0 && (r.summaryWord() != "" || isApart && r.isNote() || r.cells[0] == codeFence):
			foot = append(foot, r.clone())
		default:
			foot = append(foot, r)
			if err := keep(foot...); err != nil {
				return err
			}
			foot = foot[:0]
		}
	}
	uses := map[string]int{}
	for _, r := range foot {
		uses[r.summaryWord()]++
	}
	for _, r := range foot {
		why, err := whyInFoot(r, to, uses[r.summaryWord()] > maxSummaries)
		if err == nil && why == "" {
			err = keep(r)
		} else if err == nil {
			t.Reading.passOver(r.line, why)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// whyNotData is empty for the header, and for a row of data.
func (t *Table) whyNotData(r row, h header) string {
	switch {
	case slices.Contains(t.options.Skip, r.line):
		return "skipped"
	case r.line < h.line && r.isComment():
		return "comment"
	case r.line < h.line:
		return "title"
	case r.line == h.line || t.options.KeepsAll || len(h.names) == 1 && r.line != h.unitsLine:
		return ""
	case r.line == h.unitsLine:
		return "units"
	case r.isRemark() && (len(r.cells) != len(h.names) || r.filled() == 1 || t.Reading.hasPassed("comment") && !r.holdsValue()):
		return "comment"
	case slices.Equal(r.cells, h.names):
		return "header again"
	}
	return ""
}

// maxSummaries is how many rows of a foot may have one word such as Total in their labels. In more, it is part of a name.
const maxSummaries = 2

// totalLabel matches the labels that are seldom anything else.
var totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?totals?(:| \(.*)?$`)

func (r row) label() string { return r.cells[max(0, slices.IndexFunc(r.cells, isFilled))] }

// summaryWord gives the word such as total that begins or ends its label, if its other cells are numbers.
// Those words are names too, so its figures must bear them out.
func (r row) summaryWord() string {
	label := r.label()
	words := strings.TrimSuffix(label, ":")
	first, _, _ := strings.Cut(words, " ")
	for _, word := range [...]string{first, words[strings.LastIndexByte(words, ' ')+1:]} {
		switch word = strings.ToLower(word); word {
		case "total", "totals", "subtotal", "totale", "totaal", "sum", "summe", "gesamt", "all", "overall", "average", "mean":
			if !slices.ContainsFunc(r.cells, func(cell string) bool {
				return cell != label && lookOf(cell) != looksEmpty && lookOf(cell) != looksNumber
			}) {
				return word
			}
		}
	}
	return ""
}

// codeFence ends a table that was pasted from Markdown.
const codeFence = "```"

// isNote says whether it is a sentence alone, such as a source.
func (r row) isNote() bool {
	return r.fault == nil && r.filled() == 1 && prose.MatchString(r.cells[0]) && !r.holdsValue()
}

// whyInFoot is empty for a row that turns out to be data.
func whyInFoot(r row, above *textCopy, isWordCommon bool) (string, error) {
	isTotal := totalLabel.MatchString(r.label())
	switch {
	case r.summaryWord() == "":
		return "note", nil
	case isWordCommon && !isTotal:
		return "", nil
	}
	sums := make([]float64, len(r.cells))
	err := above.reread(func(cells []string) {
		for i, cell := range cells[:min(len(cells), len(sums))] {
			sums[i] += amount(cell)
		}
	})
	numbers, matching := 0, 0
	for i, cell := range r.cells {
		isNear := func(value float64) bool { return math.Abs(amount(cell)-value) <= 0.005*math.Abs(value) }
		if lookOf(cell) == looksNumber {
			if numbers++; isNear(sums[i]) || isNear(sums[i]/float64(above.rows)) {
				matching++
			}
		}
	}
	switch {
	case err != nil:
		return "", err
	case isTotal && (matching > 0 || r.filled() < above.width), matching > 0 && matching == numbers && above.rows > 1:
		return "totals", nil
	case isTotal:
		return "", atLine(r.line, fmt.Errorf("found %q, with figures that are not the sums of those above: pass over it with --skip %d, or keep it with --all-rows", r.label(), r.line))
	}
	return "", nil
}

var groupedDigits = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)

// amount is a number's rough value, and 0 for anything else.
func amount(cell string) float64 {
	if cell = strings.Trim(cell, "$€£% "); groupedDigits.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	value, _ := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if math.IsNaN(value) {
		return 0
	}
	return value
}
