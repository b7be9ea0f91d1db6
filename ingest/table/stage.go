package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type format int

const (
	delimited format = iota
	jsonLines
	parquet
	arrowIPC
)

// headSize is how much of a text is searched for its header.
const headSize = 1 << 20

func begins(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic)) // an error comes again with the next read
	return string(head) == magic
}

// stage makes the copy that the engine reads: unzipped and, if it is delimited text, without its header.
func (t *Table) stage(path string) (found format, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, cmp.Or(errors.Unwrap(err), err)
	}
	defer file.Close()
	source := bufio.NewReaderSize(file, headSize)
	if begins(source, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return 0, err
		}
		source = bufio.NewReaderSize(unzipped, headSize)
	}
	switch {
	case begins(source, "PAR1"):
		found = parquet
	case begins(source, "ARROW1"), begins(source, "\xff\xff\xff\xff"):
		found = arrowIPC
	case begins(source, "PK\x03\x04"), begins(source, "\xd0\xcf\x11\xe0"):
		return 0, errors.New("found a workbook or zip archive, wanted CSV, TSV, JSON Lines, Parquet or Arrow: save the sheet as CSV")
	default:
		source = bufio.NewReaderSize(&lineFeeds{from: transform.NewReader(source, unicode.BOMOverride(transform.Nop))}, headSize)
		if found, err = t.readHead(source); err != nil {
			return 0, err
		}
	}
	target, err := os.Create(t.copyPath())
	if err != nil {
		return 0, err
	}
	quotes := &quoteCounter{to: target}
	_, err = io.Copy(quotes, source)
	if err = errors.Join(err, target.Close()); err != nil || !t.IsText() {
		return found, err
	}
	// The engine would take all that follows an unclosed quotation mark for one cell.
	if t.layout.hasQuotes = quotes.n > 0; quotes.n%2 == 1 {
		err = t.layout.firstFault(t.copyPath())
	}
	return found, err
}

func (t *Table) readHead(source *bufio.Reader) (format, error) {
	head, err := source.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if start := bytes.TrimLeft(head, "[ \t\n"); bytes.HasPrefix(start, []byte("{")) {
		return jsonLines, nil
	}
	if t.layout, err = findLayout(head); err != nil {
		return 0, err
	}
	_, err = source.Discard(t.layout.headerBytes)
	return delimited, err
}

// lineFeeds ends every line with LF, since the engine refuses a file that mixes line ends.
type lineFeeds struct {
	from    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !l.afterCR {
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

// quoteCounter counts the quotation marks that pass through.
type quoteCounter struct {
	to io.Writer
	n  int
}

func (q *quoteCounter) Write(p []byte) (int, error) {
	q.n += bytes.Count(p, []byte{'"'})
	return q.to.Write(p)
}
