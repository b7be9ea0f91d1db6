package sql

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// inert pairs the openings and closings of strings, quoted names and comments,
// inside which a semicolon or a name means nothing.
var inert = [][2]string{{"--", "\n"}, {"'", "'"}, {`"`, `"`}, {"/*", "*/"}, {"$$", "$$"}}

// blanked is text with each inert part replaced by as many spaces.
func blanked(text string) string {
	code := []byte(text)
	for i := 0; i < len(text); i++ {
		if !strings.ContainsRune(`-'"/$`, rune(text[i])) {
			continue
		}
		for _, pair := range inert {
			if rest, opens := strings.CutPrefix(text[i:], pair[0]); opens {
				_, after, _ := strings.Cut(rest, pair[1])
				for ; i < len(text)-len(after); i++ {
					code[i] = ' '
				}
				i--
				break
			}
		}
	}
	return string(code)
}

// Statements splits a script at its semicolons, dropping those that hold only comments.
func Statements(script string) []string {
	var statements []string
	start := 0
	for code := range strings.SplitSeq(blanked(script), ";") {
		if strings.TrimSpace(code) != "" {
			statements = append(statements, script[start:start+len(code)])
		}
		start += len(code) + 1
	}
	return statements
}

// Keywords gives the unquoted words of a statement in order, in lower case.
func Keywords(statement string) []string {
	return strings.FieldsFunc(strings.ToLower(blanked(statement)), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// words is the distinct Keywords, sorted.
func words(text string) []string { return slices.Compact(slices.Sorted(slices.Values(Keywords(text)))) }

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
