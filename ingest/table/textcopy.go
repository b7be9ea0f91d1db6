package table

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"almanac/schema"
)

// textCopy is what the engine reads in place of delimited text, a sheet or JSON: plain CSV without
// a header, in which each row begins with its place in the original.
type textCopy struct {
	file   *os.File
	buffer *bufio.Writer
	line   []byte
	// rows counts the rows, width the cells of the widest, and longest the bytes of the longest.
	rows, width, longest int
	hasBreaks            bool
}

func newTextCopy(path string) (*textCopy, error) {
	file, err := os.Create(path)
	return &textCopy{file: file, buffer: bufio.NewWriterSize(file, 1<<16)}, err
}

// add writes a row. An empty cell is NULL, unless isString marks it as text.
func (c *textCopy) add(place int, cells []string, isString []bool) {
	c.line = strconv.AppendInt(c.line[:0], int64(place), 10)
	for i, cell := range cells {
		c.line = append(c.line, ',')
		if needsQuotes(cell) || cell == "" && isString != nil && isString[i] {
			c.line = append(append(append(c.line, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
			c.hasBreaks = c.hasBreaks || strings.ContainsAny(cell, "\r\n")
		} else {
			c.line = append(c.line, cell...)
		}
	}
	c.line = append(c.line, '\n')
	c.rows, c.width, c.longest = c.rows+1, max(c.width, len(cells)), max(c.longest, len(c.line))
	_, _ = c.buffer.Write(c.line) // Flush reports it
}

func needsQuotes(cell string) bool {
	for i := range len(cell) {
		if b := cell[i]; b == ',' || b == '"' || b < ' ' {
			return true
		}
	}
	return false
}

// reread gives the cells of each row so far.
func (c *textCopy) reread(visit func(cells []string)) error {
	if err := c.buffer.Flush(); err != nil {
		return err
	}
	file, err := os.Open(c.file.Name())
	if err != nil {
		return err
	}
	for r := range split(file, ",") {
		visit(r.cells[1:])
	}
	return file.Close()
}

func (c *textCopy) close() error { return errors.Join(c.buffer.Flush(), c.file.Close()) }

// reader is the engine's call. It cannot both pad short rows and share cells of several lines among threads.
func (c *textCopy) reader(columns []Column) string {
	types := []string{"row_number: 'BIGINT'"}
	for _, column := range columns {
		types = append(types, column.SQL+": 'VARCHAR'")
	}
	longest := max(c.longest+1, 1<<20)
	return fmt.Sprintf(`read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false,
		null_padding = true, parallel = %t, max_line_size = %d, buffer_size = %d, hive_partitioning = false, columns = {%s})`,
		pathLiteral(c.file.Name()), !c.hasBreaks, longest, max(2*longest, 8<<20), strings.Join(types, ", "))
}

func pathLiteral(path string) string { return schema.Literal(schema.ExactPath(path)) }
