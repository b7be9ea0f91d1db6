package table

import (
	"fmt"
	"slices"
	"strings"
)

// Options settle what a file cannot say for itself. With none, the reader finds out, or refuses.
type Options struct {
	// Sheet names a workbook's sheet.
	Sheet string `json:"sheet,omitzero"`
	// Header is the line that names the columns.
	Header      int  `json:"header,omitzero"`
	HasNoHeader bool `json:"no_header,omitzero"`
	// Skip lists lines that are not data.
	Skip []int `json:"skip,omitempty"`
	// KeepsAll takes every row below the header as data, even if it looks like units, totals or a comment.
	KeepsAll bool `json:"all_rows,omitzero"`
}

// Reading says which lines of delimited text or a sheet were taken for what. It is zero for other formats.
type Reading struct {
	File  string `json:"file"`
	Sheet string `json:"sheet,omitzero"`
	// Header is the line that named the columns, or 0 if none did.
	Header     int      `json:"header_line"`
	PassedOver []Passed `json:"passed_over"`
}

// Passed is a stretch of lines that were not data.
type Passed struct {
	From int `json:"from_line"`
	To   int `json:"to_line"`
	// Why is title, comment, units, totals, note, header again or skipped.
	Why string `json:"why"`
}

func (r *Reading) passOver(line int, why string) {
	if n := len(r.PassedOver); n > 0 && r.PassedOver[n-1].Why == why && r.PassedOver[n-1].To+1 == line {
		r.PassedOver[n-1].To = line
		return
	}
	r.PassedOver = append(r.PassedOver, Passed{line, line, why})
}

func (r Reading) hasPassed(why string) bool {
	return slices.ContainsFunc(r.PassedOver, func(p Passed) bool { return p.Why == why })
}

// String words it without the file's name: "line 3; passed over lines 1-2 (title), line 9 (totals)".
func (r Reading) String() string {
	said := "none"
	if r.Header > 0 {
		said = fmt.Sprint("line ", r.Header)
	}
	if r.Sheet != "" {
		said += " of the sheet " + r.Sheet
	}
	const shown = 8
	var passed []string
	for _, p := range r.PassedOver[:min(len(r.PassedOver), shown)] {
		if p.From == p.To {
			passed = append(passed, fmt.Sprintf("line %d (%s)", p.From, p.Why))
		} else {
			passed = append(passed, fmt.Sprintf("lines %d-%d (%s)", p.From, p.To, p.Why))
		}
	}
	if len(r.PassedOver) > shown {
		passed = append(passed, fmt.Sprintf("and %d more", len(r.PassedOver)-shown))
	}
	if len(passed) > 0 {
		said += "; passed over " + strings.Join(passed, ", ")
	}
	return said
}
