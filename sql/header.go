package sql

import (
	"regexp"
	"strings"
)

// Header is the comment that opens a file: a summary, more prose, and
// indented lines of the form "column: meaning".
type Header struct {
	Summary string
	Columns map[string]string
}

var columnLine = regexp.MustCompile(`^   (\w+): (.*)`)

// ParseHeader reads the opening comment of text.
func ParseHeader(text string) Header {
	header := Header{Columns: map[string]string{}}
	inSummary, column := true, ""
	for line := range strings.Lines(text) {
		comment, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "--")
		if !ok {
			break
		}
		prose := strings.TrimSpace(comment)
		switch parts := columnLine.FindStringSubmatch(comment); {
		case parts != nil:
			inSummary, column = false, parts[1]
			header.Columns[column] = parts[2]
		case prose == "":
			inSummary, column = false, ""
		case inSummary:
			header.Summary = strings.TrimSpace(header.Summary + " " + prose)
		case column != "":
			header.Columns[column] += " " + prose
		}
	}
	return header
}
