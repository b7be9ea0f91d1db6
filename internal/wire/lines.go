package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Splitter cuts a capsules file into capsules: one a line as served, or over
// many lines when someone has indented it.
type Splitter struct {
	lines  *bufio.Scanner
	line   int
	joined []byte
}

// NewSplitter reads uncompressed text, after any byte order mark.
func NewSplitter(r io.Reader) *Splitter {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), MaxCapsuleBytes+len("\r\n"))
	return &Splitter{lines: lines}
}

// Next gives the next capsule, valid until the next call, and the line it
// starts on. After the last one it gives io.EOF.
func (s *Splitter) Next() (capsule []byte, line int, err error) {
	s.joined = s.joined[:0]
	open := 0
	for s.lines.Scan() {
		s.line++
		text := bytes.TrimSpace(s.lines.Bytes())
		if len(s.joined) == 0 {
			line = s.line
			if len(text) == 0 {
				continue
			}
			if text[0] != '{' || text[len(text)-1] == '}' {
				return text, line, s.readError()
			}
		}
		if s.joined = append(append(s.joined, text...), ' '); len(s.joined) > MaxCapsuleBytes+1 {
			return nil, line, errCapsuleTooLarge
		}
		if open += openBraces(text); open <= 0 {
			return s.joined[:len(s.joined)-1], line, nil
		}
	}
	switch {
	case s.readError() != nil:
		return nil, s.line + 1, s.readError()
	case len(s.joined) > 0:
		return nil, line, errors.New("capsule is cut short: its braces never close")
	}
	return nil, 0, io.EOF
}

func (s *Splitter) readError() error {
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return errCapsuleTooLarge
	}
	return s.lines.Err()
}

// openBraces counts opening less closing braces outside strings, which never span lines.
func openBraces(line []byte) int {
	open, inString := 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == '{' && !inString:
			open++
		case c == '}' && !inString:
			open--
		}
	}
	return open
}
