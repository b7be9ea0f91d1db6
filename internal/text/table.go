package text

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	pretty "github.com/jedib0t/go-pretty/v6/text"
)

// Table is rows of text under a header.
type Table struct {
	Header []string
	Rows   [][]string
	// Wrap folds cells that do not fit, instead of cutting them.
	Wrap bool
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

var numeric = regexp.MustCompile(`^([-+]?(\d[\d,]{0,24}(\.\d+)?(e[-+]?\d+)?%?|inf)|-|NULL|)$`)

const (
	// narrowest is the least that a column is cut to; past that, columns are left out.
	narrowest = 12
	gap       = 2
)

// Render lays the table out, within width unless that is 0. Columns of numbers are set to the right.
// The library measures, cuts and folds the cells; its own table takes several times as long over many rows.
func (t Table) Render(width int) string {
	l := layout{widths: make([]int, len(t.Header)), isNumeric: slices.Repeat([]bool{true}, len(t.Header)), shorten: cut}
	if t.Wrap {
		l.shorten = pretty.WrapSoft
	}
	rows := slices.Concat([][]string{t.Header}, t.Rows)
	for r, cells := range rows {
		rows[r] = make([]string, len(t.Header))
		for c, cell := range cells {
			cell = Clean(cell)
			rows[r][c], l.widths[c] = cell, max(l.widths[c], widthOf(cell))
			l.isNumeric[c] = l.isNumeric[c] && (r == 0 || numeric.MatchString(cell))
		}
	}
	shown := fit(l.widths, l.isNumeric, width)

	rule := make([]string, shown)
	for c := range rule {
		rule[c] = strings.Repeat("─", l.widths[c])
	}
	var out []byte
	for _, cells := range slices.Insert(rows, 1, rule) {
		out = l.appendRow(out, cells[:shown])
	}
	if shown < len(t.Header) {
		out = fmt.Appendln(out, pretty.WrapSoft("Not shown for want of room: "+Clean(strings.Join(t.Header[shown:], ", ")), width))
	}
	return string(out)
}

// layout is how each column of a table is set.
type layout struct {
	widths    []int
	isNumeric []bool
	// shorten fits a cell to a width, in one line or several.
	shorten func(cell string, width int) string
}

// appendRow appends as many lines as the tallest cell has. It uses the cells up.
func (l layout) appendRow(out []byte, cells []string) []byte {
	for isFirst, hasMore := true, true; hasMore; isFirst = false {
		start := len(out)
		hasMore = false
		for c, cell := range cells {
			if isFirst && len(cell) > l.widths[c] {
				cell = l.shorten(cell, l.widths[c])
			}
			line, rest, isFolded := strings.Cut(cell, "\n")
			cells[c], hasMore = rest, hasMore || isFolded
			padding := max(0, l.widths[c]-widthOf(line))
			if l.isNumeric[c] {
				out, padding = appendSpaces(out, padding), 0
			}
			out = appendSpaces(append(out, line...), padding+gap)
		}
		out = append(out[:start+len(bytes.TrimRightFunc(out[start:], unicode.IsSpace))], '\n')
	}
	return out
}

func appendSpaces(out []byte, n int) []byte { return append(out, strings.Repeat(" ", n)...) }

func widthOf(cell string) int {
	if isPrintableASCII(cell) {
		return len(cell)
	}
	return pretty.StringWidthWithoutEscSequences(cell)
}

func cut(cell string, width int) string { return pretty.Snip(cell, width, "…") }

// fit narrows the widest columns of text, and gives how many columns then fit. Numbers are never cut.
func fit(widths []int, isNumeric []bool, room int) (shown int) {
	if room <= 0 {
		return len(widths)
	}
	natural := slices.Clone(widths)
	for shown = len(widths); ; shown-- {
		for limit := room; limit >= narrowest; limit-- {
			total := -gap
			for c := range shown {
				if widths[c] = natural[c]; !isNumeric[c] {
					widths[c] = min(natural[c], limit)
				}
				total += widths[c] + gap
			}
			if total <= room {
				return shown
			}
		}
		if shown == 1 {
			return shown
		}
	}
}

// Markdown writes the table for Markdown, every cell escaped.
func (t Table) Markdown() string {
	var out strings.Builder
	out.WriteString(MarkdownHeader(t.Header))
	for _, row := range t.Rows {
		out.WriteString(MarkdownRow(row))
	}
	return out.String()
}

// MarkdownHeader is the first two lines of a Markdown table.
func MarkdownHeader(names []string) string {
	return MarkdownRow(names) + strings.Repeat("| --- ", len(names)) + "|\n"
}

// MarkdownRow is one line of a Markdown table.
func MarkdownRow(cells []string) string {
	var line strings.Builder
	for _, cell := range cells {
		fmt.Fprintf(&line, "| %s ", Markdown(cell))
	}
	return line.String() + "|\n"
}
