package query

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/arrowfile"
	"almanac/internal/text"
)

func (r *result) write(ctx context.Context, w io.Writer, o Options) error {
	switch o.Format {
	case "csv":
		return r.writeCSV(ctx, w, o.Raw)
	case "json":
		return r.copyTo(ctx, w, r.project(forJSON), "FORMAT json, ARRAY true")
	case "jsonl":
		return r.copyTo(ctx, w, r.project(forJSON), "FORMAT json")
	case "parquet":
		return r.writeParquet(ctx, w)
	case "arrow":
		return r.writeArrow(ctx, w)
	case "markdown":
		return r.writeMarkdown(ctx, w)
	}
	return r.writeTable(ctx, w, o)
}

// copyTo passes on what the engine writes for a query.
func (r *result) copyTo(ctx context.Context, w io.Writer, query, options string) error {
	return r.db.Stream(ctx, query, options, func(from io.Reader) error {
		_, err := io.Copy(w, from)
		return err
	}, r.query)
}

func (r *result) names() []string {
	names := make([]string, len(r.columns))
	for i, c := range r.columns {
		names[i] = c.Name
	}
	return names
}

// forText writes times as RFC 3339, which the engine's own text is not.
func forText(reference string, c column) string {
	if c.Type == "TIMESTAMP WITH TIME ZONE" {
		return fmt.Sprintf("CASE WHEN isfinite(%[1]s) THEN rfc3339_v1(%[1]s) ELSE %[1]s::VARCHAR END", reference)
	}
	return reference
}

// forJSON writes null for infinity, which JSON does not have.
func forJSON(reference string, c column) string {
	if c.Type == "DOUBLE" || c.Type == "FLOAT" {
		return fmt.Sprintf("CASE WHEN isfinite(%[1]s) THEN %[1]s END", reference)
	}
	return forText(reference, c)
}

// formula matches text that a spreadsheet would run. Numbers are not text, so a negative one is left alone.
const formula = `^\s*[=+@-]|^[\t\r]`

var formulaPattern = regexp.MustCompile(formula)

func (r *result) writeCSV(ctx context.Context, w io.Writer, raw bool) error {
	header := r.names()
	for i, name := range header {
		if !raw && formulaPattern.MatchString(name) {
			header[i] = "'" + name
		}
	}
	query := r.project(func(reference string, c column) string {
		isText := c.Type == "VARCHAR" || c.Type == "JSON" || c.Type == "BLOB" || strings.HasPrefix(c.Type, "ENUM") || strings.HasPrefix(c.Type, "UNION") || c.Type == "VARIANT"
		if raw || !isText {
			return forText(reference, c)
		}
		return fmt.Sprintf("CASE WHEN regexp_matches(%[1]s::VARCHAR, '%s') THEN '''' ELSE '' END || %[1]s::VARCHAR", reference, formula)
	})
	if err := csv.NewWriter(w).WriteAll([][]string{header}); err != nil {
		return err
	}
	return r.copyTo(ctx, w, query, "FORMAT csv, HEADER false")
}

// eachRow gives every row as text.
func (r *result) eachRow(ctx context.Context, visit func(cells []string) error) error {
	cells := make([]string, len(r.columns))
	for i, c := range r.columns {
		cells[i] = fmt.Sprintf("coalesce(%s::VARCHAR, 'NULL')", forText(fmt.Sprintf("#%d", i+1), c))
	}
	return r.db.Stream(ctx, "SELECT ["+strings.Join(cells, ", ")+"] AS cells FROM "+source, "FORMAT json", func(from io.Reader) error {
		decoder := jsontext.NewDecoder(from)
		for {
			var row struct {
				Cells []string `json:"cells"`
			}
			if err := json.UnmarshalDecode(decoder, &row); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := visit(row.Cells); err != nil {
				return err
			}
		}
	}, r.query)
}

func (r *result) writeMarkdown(ctx context.Context, w io.Writer) error {
	buffered := bufio.NewWriter(w)
	_, _ = buffered.WriteString(text.MarkdownHeader(r.names())) // Flush reports it
	err := r.eachRow(ctx, func(cells []string) error {
		_, err := buffered.WriteString(text.MarkdownRow(cells))
		return err
	})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// pageRows is how many rows are held to find the widths of a table's columns.
const pageRows = 10_000

var errEnough = errors.New("enough rows")

func (r *result) writeTable(ctx context.Context, w io.Writer, o Options) error {
	page, total := text.Table{Header: r.names()}, 0
	flush := func() error {
		_, err := io.WriteString(w, page.Render(o.Width))
		page.Rows = nil
		return err
	}
	err := r.eachRow(ctx, func(cells []string) error {
		if total++; o.MaxRows > 0 && total > o.MaxRows {
			return errEnough
		}
		if len(page.Rows) == pageRows {
			if err := flush(); err != nil {
				return err
			}
		}
		page.Add(cells...)
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	if flushErr := flush(); flushErr != nil || err == nil {
		return flushErr
	}
	_, err = fmt.Fprintf(w, "Only the first %s are shown: pass --max-rows 0, or another --format, for all.\n", text.Count(o.MaxRows, "row"))
	return err
}

// writeArrow goes by way of a Parquet file, since the driver's Arrow interface needs a build tag.
func (r *result) writeArrow(ctx context.Context, w io.Writer) error {
	spool, err := os.CreateTemp("", "almanac-*.parquet")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err := os.Remove(spool.Name()); err != nil {
		return err
	}
	query, durations, err := r.portableQuery(ctx)
	if err != nil {
		return err
	}
	if err := r.copyTo(ctx, spool, query, parquetOptions); err != nil {
		return err
	}
	return arrowfile.FromParquet(ctx, spool, w, durations...)
}
