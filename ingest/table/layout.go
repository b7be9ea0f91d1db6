package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"almanac/schema"
)

// layout is how delimited text is laid out.
type layout struct {
	delimiter rune
	header    []string
	// headerBytes and headerLines measure the header with any titles above it.
	headerBytes, headerLines int
	// agreeing counts the first rows that are as wide as the header.
	agreeing  int
	hasQuotes bool
}

type record struct {
	cells []string
	// line is where it starts, and end the offset past it.
	line, end int
	err       error
}

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// records passes over blank lines, as the engine does.
func records(source io.Reader, delimiter rune, lazyQuotes bool) iter.Seq[record] {
	reader := csv.NewReader(source)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, lazyQuotes, delimiter != '\t'
	return func(yield func(record) bool) {
		for {
			cells, err := reader.Read()
			r := record{cells: cells, end: int(reader.InputOffset()), err: err}
			if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				r.line = malformed.StartLine
			} else if err != nil {
				return
			} else {
				r.line, _ = reader.FieldPos(0)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// findLayout takes the delimiter under which most rows are as wide as their header.
func findLayout(head []byte) (*layout, error) {
	best := layoutUnder(head, ',')
	for _, delimiter := range ";\t|" {
		other := layoutUnder(head, delimiter)
		if other.agreeing > best.agreeing || other.agreeing == best.agreeing && len(other.header) > len(best.header) {
			best = other
		}
	}
	if header := strings.Join(best.header, ""); !utf8.ValidString(header) || strings.ContainsRune(header, 0) {
		return nil, errNotText
	}
	if best.header == nil {
		return nil, errors.New("found nothing, wanted a header and rows")
	}
	return best, nil
}

var errNotText = errors.New("found bytes that are not UTF-8 text: save the file as CSV UTF-8")

// layoutUnder takes as the header the first row that is about as full as a usual one. Titles are shorter.
func layoutUnder(head []byte, delimiter rune) *layout {
	var rows []record
	var fills []int
	for r := range records(bytes.NewReader(head), delimiter, true) {
		if r.filled() > 0 {
			rows, fills = append(rows, r), append(fills, r.filled())
		}
		if len(rows) == 100 {
			break
		}
	}
	l := &layout{delimiter: delimiter}
	if len(rows) == 0 {
		return l
	}
	slices.Sort(fills)
	usual := fills[len(fills)/2]
	// One cell may be blank, as pandas and R leave the one above their row names.
	first := slices.IndexFunc(rows, func(r record) bool {
		return r.filled() >= usual || r.filled() == usual-1 && (usual > 3 || len(r.cells) >= usual && r.cells[0] == "")
	})
	l.header, l.headerBytes = rows[first].cells, rows[first].end
	l.headerLines = bytes.Count(head[:l.headerBytes], []byte("\n"))
	for _, r := range rows[first:] {
		if len(l.header) > 1 && len(r.cells) == len(l.header) {
			l.agreeing++
		}
	}
	return l
}

// reader is the engine's call. It cannot both pad short rows and share quoted text among threads.
func (l *layout) reader(file string) string {
	columns := make([]string, len(l.header))
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d: 'VARCHAR'", i)
	}
	return fmt.Sprintf(`read_csv(%s, auto_detect = false, header = false, delim = %s, quote = '"', escape = '"', new_line = '\n', null_padding = true, parallel = %t, hive_partitioning = false, columns = {%s})`,
		file, schema.Literal(string(l.delimiter)), !l.hasQuotes, strings.Join(columns, ", "))
}

// rows reads the copy again, for a message.
func (l *layout) rows(path string, lazyQuotes bool) iter.Seq[record] {
	return func(yield func(record) bool) {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			records(file, l.delimiter, lazyQuotes)(yield)
		}
	}
}

func (l *layout) lineOf(path string, row int) int {
	passed := 0
	for r := range l.rows(path, true) {
		if passed++; passed == row {
			return l.headerLines + r.line
		}
	}
	return l.headerLines + row
}

// firstFault finds what the engine stumbled on, in plainer words than its own.
func (l *layout) firstFault(path string) error {
	for r := range l.rows(path, false) {
		line := l.headerLines + r.line
		switch {
		case errors.Is(r.err, csv.ErrQuote):
			return fmt.Errorf("line %d: found a quoted cell that does not end at a delimiter, wanted each quotation mark inside it doubled", line)
		case !utf8.ValidString(strings.Join(r.cells, "")):
			return fmt.Errorf("line %d: %w", line, errNotText)
		case len(r.cells) > len(l.header) && strings.Join(r.cells[len(l.header):], "") != "":
			return fmt.Errorf("line %d: found %d cells, wanted the header's %d: quote any cell that holds %q", line, len(r.cells), len(l.header), l.delimiter)
		}
	}
	return nil
}
