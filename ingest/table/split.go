package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// row is a line of delimited text, with the further lines of its quoted cells, or a row of a sheet.
type row struct {
	line int
	// cells are valid until the next row is read.
	cells []string
	// isQuoted is about the first cell.
	isQuoted bool
	// fault is why it cannot be read. That matters only if it is not passed over.
	fault error
}

func (r row) clone() row {
	r.cells = slices.Clone(r.cells)
	return r
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r row) isEmpty() bool { return r.fault == nil && !slices.ContainsFunc(r.cells, isFilled) }

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if isFilled(cell) {
			n++
		}
	}
	return n
}

// maxRowBytes bounds the memory that one row can take.
const maxRowBytes = 64 << 20

var (
	errNotText  = errors.New("found bytes that are not UTF-8 text: save the file as CSV UTF-8")
	errQuote    = errors.New("found a quoted cell that does not end at a delimiter, wanted each quotation mark inside it doubled")
	errLongLine = fmt.Errorf("found a row past the limit of %d MiB", maxRowBytes>>20)
)

// splitter cuts text into cells, and trims those that are not quoted. Neither the engine nor
// encoding/csv says which cells were quoted, and the engine does not say on which line a row was.
type splitter struct {
	lines     *bufio.Scanner
	line      int
	delimiter string
}

// split gives the rows that are not empty.
func split(source io.Reader, delimiter string) iter.Seq[row] {
	s := splitter{lines: bufio.NewScanner(fullReads{source}), delimiter: delimiter}
	s.lines.Buffer(make([]byte, 1<<16), maxRowBytes)
	s.lines.Split(anyLineEnd)
	return func(yield func(row) bool) {
		var r row
		for text, ok := s.nextLine(); ok; text, ok = s.nextLine() {
			r = row{line: s.line, cells: r.cells[:0], isQuoted: strings.HasPrefix(text, `"`)}
			if r.fault = s.cut(text, &r); !r.isEmpty() && !yield(r) {
				return
			}
		}
		if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(row{line: s.line + 1, cells: []string{""}, fault: errLongLine})
		} else if err != nil {
			yield(row{line: s.line + 1, cells: []string{""}, fault: err})
		}
	}
}

// fullReads fills each buffer, since the scanner searches a long line from its start after every read.
type fullReads struct{ from io.Reader }

func (f fullReads) Read(p []byte) (n int, err error) {
	for more := 0; n < len(p) && err == nil; n += more {
		more, err = f.from.Read(p[n:])
	}
	return n, err
}

// anyLineEnd is bufio.ScanLines, but takes a CR alone too.
func anyLineEnd(data []byte, atEOF bool) (int, []byte, error) {
	line, _, _ := bytes.Cut(data, []byte{'\n'})
	if end := bytes.IndexByte(line, '\r'); end >= 0 && end+1 < len(line) {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (s *splitter) nextLine() (string, bool) {
	if !s.lines.Scan() {
		return "", false
	}
	s.line++
	return s.lines.Text(), true
}

func (s *splitter) cut(text string, r *row) (fault error) {
	isText := utf8.ValidString(text)
	for hasMore := true; hasMore; {
		var cell, rest string
		cell, rest, hasMore = strings.Cut(text, s.delimiter)
		if cell = strings.TrimSpace(cell); strings.HasPrefix(cell, `"`) {
			var after string
			cell, after, fault = s.unquote(text[strings.IndexByte(text, '"')+1:], r.isRemark())
			isText = isText && utf8.ValidString(cell) && utf8.ValidString(after)
			if after, rest, hasMore = strings.Cut(after, s.delimiter); fault == nil && isFilled(after) {
				fault = errQuote
			}
		}
		if r.cells, text = append(r.cells, cell), rest; fault != nil {
			return fault
		}
	}
	if !isText {
		return errNotText
	}
	return nil
}

// unquote reads up to the closing quotation mark, on a later line if need be. A stray mark in a comment must not swallow those.
func (s *splitter) unquote(text string, isRemark bool) (cell, after string, err error) {
	var whole strings.Builder
	for {
		part, rest, isClosed := strings.Cut(text, `"`)
		whole.WriteString(part)
		switch {
		case isClosed && strings.HasPrefix(rest, `"`):
			whole.WriteByte('"')
			text = rest[1:]
		case isClosed:
			return whole.String(), rest, nil
		case isRemark || whole.Len() > maxRowBytes:
			return part, "", errQuote
		default:
			var ok bool
			if text, ok = s.nextLine(); !ok {
				return part, "", errQuote
			}
			whole.WriteByte('\n')
		}
	}
}

// isComment says whether it begins with #. That sign alone is a cell: the name of a column of numbers.
func (r row) isComment() bool {
	return len(r.cells) > 0 && !r.isQuoted && strings.HasPrefix(r.cells[0], "#") && (r.cells[0] != "#" || r.filled() == 1) && !isMissing(r.cells[0])
}

// isRemark says whether it is a comment that no one would take for a value such as #12.
func (r row) isRemark() bool { return r.isComment() && strings.HasPrefix(r.cells[0], "# ") }
