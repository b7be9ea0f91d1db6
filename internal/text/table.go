package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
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
func (t Table) Render(width int) string {
	rows := make([]table.Row, 0, len(t.Rows)+1)
	widths, isNumeric := make([]int, len(t.Header)), slices.Repeat([]bool{true}, len(t.Header))
	for r, cells := range append([][]string{t.Header}, t.Rows...) {
		row := make(table.Row, len(cells))
		for c, cell := range cells {
			cell = Clean(cell)
			row[c], widths[c] = cell, max(widths[c], pretty.StringWidthWithoutEscSequences(cell))
			isNumeric[c] = isNumeric[c] && (r == 0 || numeric.MatchString(cell))
		}
		rows = append(rows, row)
	}
	shown := fit(widths, isNumeric, width)

	writer := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true, SeparateColumns: true}
	style.Box.MiddleVertical, style.Box.MiddleSeparator, style.Box.PaddingLeft, style.Box.PaddingRight = "  ", "  ", "", ""
	style.Format.Header = pretty.FormatDefault
	writer.SetStyle(style)
	writer.SuppressTrailingSpaces()
	configs := make([]table.ColumnConfig, len(widths))
	for c := range configs {
		configs[c] = table.ColumnConfig{Number: c + 1, Hidden: c >= shown, WidthMax: widths[c], WidthMaxEnforcer: cut}
		if t.Wrap {
			configs[c].WidthMaxEnforcer = pretty.WrapSoft
		}
		if isNumeric[c] {
			configs[c].Align, configs[c].AlignHeader = pretty.AlignRight, pretty.AlignRight
		}
	}
	writer.SetColumnConfigs(configs)
	writer.AppendHeader(rows[0])
	writer.AppendRows(rows[1:])
	rendered := writer.Render() + "\n"
	if shown < len(widths) {
		rendered += pretty.WrapSoft("Not shown for want of room: "+Clean(strings.Join(t.Header[shown:], ", ")), width) + "\n"
	}
	return rendered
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
