package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
)

// errNotPlain sends a line to the RFC 8785 library, which judges it.
var errNotPlain = errors.New("not plainly canonical")

// scanner walks a capsule once, looking for forbidden keys and values and
// noting where each value is. Nearly every line is served in canonical form,
// so it recognises that form where doing so is simple, and leaves the rest
// (floats, \u escapes, odd keys, white space, bad syntax) to the library.
// FuzzCapsule holds the two to the same answers.
type scanner struct {
	line []byte
	// canonical is set when the library wrote the line.
	canonical bool
	nodes     []node
	// escape is the offset of the next backslash, or of the end: most lines have none.
	escape int
	// forbidden is the first key or value that the publisher's schemas ban.
	forbidden error
}

// node is one value, line[start:end]. It is followed by those inside it, up to the one at next.
type node struct {
	// name is where a member's quoted name starts; the name ends at the colon before start.
	name, start, end, next int32
}

func (s *scanner) scan(line []byte, canonical bool) error {
	*s = scanner{line: line, canonical: canonical, nodes: s.nodes[:0]}
	if !canonical && !isPlainText(line) {
		return errNotPlain
	}
	end, err := s.value(0, 0, 0)
	if err == nil && end != len(line) {
		return errNotPlain
	}
	return err
}

// peek is the byte at i, or zero past the end, which no rule accepts.
func (s *scanner) peek(i int) byte {
	if i < len(s.line) {
		return s.line[i]
	}
	return 0
}

// value reads the value at i, inside depth containers, and returns its end.
func (s *scanner) value(name, i, depth int) (end int, err error) {
	place := len(s.nodes)
	s.nodes = append(s.nodes, node{name: int32(name), start: int32(i)})
	switch first := s.peek(i); {
	case first == '"':
		if end, err = s.text(i); err == nil && s.forbidden == nil {
			s.forbidden = checkValue(s.line[i:end])
		}
	case first != '{' && first != '[':
		end, err = s.scalar(i)
	case depth == MaxDepth:
		err = fmt.Errorf("capsule is nested deeper than the limit of %d levels", MaxDepth)
	case first == '{':
		end, err = s.object(i+1, depth+1)
	default:
		end, err = s.array(i+1, depth+1)
	}
	s.nodes[place].end, s.nodes[place].next = int32(end), int32(len(s.nodes))
	return end, err
}

func (s *scanner) object(i, depth int) (int, error) {
	if s.peek(i) == '}' {
		return i + 1, nil
	}
	var previous []byte
	for {
		colon, err := s.text(i)
		if err != nil || s.peek(colon) != ':' {
			return 0, errNotPlain
		}
		name := s.line[i+1 : colon-1]
		if previous != nil && !s.canonical && !plainlyBefore(previous, name) {
			return 0, errNotPlain
		}
		previous = name
		if s.forbidden == nil {
			s.forbidden = checkKey(name)
		}
		end, err := s.value(i, colon+1, depth)
		if err != nil {
			return 0, err
		}
		if s.peek(end) == '}' {
			return end + 1, nil
		}
		if s.peek(end) != ',' {
			return 0, errNotPlain
		}
		i = end + 1
	}
}

func (s *scanner) array(i, depth int) (int, error) {
	if s.peek(i) == ']' {
		return i + 1, nil
	}
	for {
		end, err := s.value(i, i, depth)
		if err != nil {
			return 0, err
		}
		if s.peek(end) == ']' {
			return end + 1, nil
		}
		if s.peek(end) != ',' {
			return 0, errNotPlain
		}
		i = end + 1
	}
}

// text reads the string at i and returns the offset after its closing quote.
func (s *scanner) text(i int) (int, error) {
	if s.peek(i) != '"' {
		return 0, errNotPlain
	}
	for i++; ; i += 2 {
		if s.escape < i {
			s.escape = i + indexOrEnd(s.line[i:], '\\')
		}
		if i += indexOrEnd(s.line[i:s.escape], '"'); i < s.escape {
			return i + 1, nil
		}
		switch s.peek(i + 1) {
		case '"', '\\', 'b', 'f', 'n', 'r', 't':
		default:
			if !s.canonical {
				return 0, errNotPlain
			}
		}
	}
}

func (s *scanner) scalar(i int) (int, error) {
	end := i
	for c := s.peek(end); c != ',' && c != '}' && c != ']' && c != 0; c = s.peek(end) {
		end++
	}
	word := s.line[i:end]
	switch string(word) {
	case "null", "true", "false", "0":
		return end, nil
	}
	// Up to 15 digits, an integer is exact as a double and prints as itself.
	digits := bytes.TrimPrefix(word, []byte("-"))
	plain := len(digits) > 0 && len(digits) <= 15 && digits[0] != '0'
	for _, c := range digits {
		plain = plain && '0' <= c && c <= '9'
	}
	if !plain && !s.canonical {
		return 0, errNotPlain
	}
	return end, nil
}

// plainlyBefore reports that key a sorts before key b, where bytes can tell.
// RFC 8785 sorts UTF-16 code units, so escapes and non-ASCII text cannot.
func plainlyBefore(a, b []byte) bool {
	for i, c := range b {
		switch {
		case i == len(a):
			return true
		case c == '\\' || a[i] == '\\':
			return false
		case a[i] != c:
			return a[i] < c && a[i] < utf8.RuneSelf
		}
	}
	return false
}

func indexOrEnd(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// isPlainText reports that a line is UTF-8 without control bytes. It looks at 32 bytes a step.
func isPlainText(line []byte) bool {
	const spaces, topBits = 0x2020202020202020, 0x8080808080808080
	var all, below uint64
	rest := line
	for ; len(rest) >= 32; rest = rest[32:] {
		a, b := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
		c, d := binary.LittleEndian.Uint64(rest[16:]), binary.LittleEndian.Uint64(rest[24:])
		all |= a | b | c | d
		below |= (a-spaces)&^a | (b-spaces)&^b | (c-spaces)&^c | (d-spaces)&^d
	}
	for _, c := range rest {
		all |= uint64(c)
		below |= uint64((c - ' ') &^ c)
	}
	return below&topBits == 0 && (all&topBits == 0 || utf8.Valid(line))
}
