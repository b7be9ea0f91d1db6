package days

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"almanac/exports/days/parquetfile"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

var tables = sync.OnceValue(sql.Exports)

// tableFiles deals a table's rows, which come in the order of their first column, the day, to a file for each day.
type tableFiles struct {
	*Writer
	stretch stretch
	table   string

	out     *parquetfile.Writer
	file    *os.File
	day     int32
	written []manifest.File
}

// writeTable takes the rows from the table's query, once for each statement that chooses some of them.
func (w *Writer) writeTable(ctx context.Context, db *schema.DB, s stretch, table sql.Definition, choices ...string) error {
	t := &tableFiles{Writer: w, stretch: s, table: table.Name}
	defer func() { t.file.Close() }()
	for i := range max(1, len(choices)) {
		if len(choices) > 0 {
			if err := db.Exec(ctx, choices[i]); err != nil {
				return err
			}
		}
		if err := db.EachChunk(ctx, table.SQL, t.deal); err != nil {
			return fmt.Errorf("%s of %s: %w", table.Name, s, err)
		}
	}
	if len(t.written) == 0 {
		return nil
	}
	if err := t.end(); err != nil {
		return err
	}
	if err := t.readBack(ctx, db); err != nil {
		return fmt.Errorf("%s of %s does not read back: %w", table.Name, s, err)
	}
	for _, file := range t.written {
		if err := w.Add(file); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableFiles) deal(chunk schema.Chunk) (err error) {
	if t.out == nil {
		if t.out, err = parquetfile.New(chunk); err != nil {
			return err
		}
	}
	dayOf := func(row int) int32 { return schema.Number[int32](&chunk.Columns[0], row) }
	for first, end := 0, 0; first < chunk.Rows; first = end {
		for end < chunk.Rows && dayOf(end) == dayOf(first) {
			end++
		}
		if t.file == nil || dayOf(first) != t.day {
			if err := t.begin(dayOf(first)); err != nil {
				return err
			}
		}
		t.written[len(t.written)-1].Rows += int64(end - first)
		if err := t.out.Write(chunk, first, end); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableFiles) begin(number int32) error {
	if t.file != nil {
		if number < t.day {
			return errors.New("the engine gave the days out of order")
		}
		if err := t.end(); err != nil {
			return err
		}
	}
	d, err := t.stretch.find(number)
	if err != nil {
		return err
	}
	file := manifest.File{Path: manifest.TablePath(t.table, d.Date), Inputs: d.Inputs}
	t.day, t.written = number, append(t.written, file)
	t.file, err = os.Create(t.StagingPath(file.Path))
	t.out.Begin(t.file)
	return err
}

func (t *tableFiles) end() error { return errors.Join(t.out.End(), t.file.Close()) }

// readBack has the engine, which shares no code with the writer, decode every value.
func (t *tableFiles) readBack(ctx context.Context, db *schema.DB) error {
	paths := make([]string, len(t.written))
	for i, file := range t.written {
		paths[i] = schema.Literal(schema.ExactPath(t.StagingPath(file.Path)))
	}
	found, err := schema.Rows[struct {
		Rows     int64
		AnyValue uint64
	}](ctx, db, fmt.Sprintf(sql.Query("days/read_back"), strings.Join(paths, ", ")))
	if err != nil {
		return err
	}
	for i, file := range t.written {
		if i >= len(found) || found[i].Rows != file.Rows {
			return fmt.Errorf("%s: found other than its %d rows", file.Path, file.Rows)
		}
	}
	return nil
}

// describe gives each table's columns, with the meaning that its view gives them unless its own header says otherwise.
func describe(ctx context.Context, db *schema.DB) (described []schema.View, err error) {
	views, shared := sql.Views(), sql.Columns()
	for _, table := range tables() {
		columns, err := schema.Rows[schema.Column](ctx, db,
			"SELECT column_name AS name, replace(column_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type FROM (DESCRIBE "+table.SQL+")")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
		view, _ := views.Find(table.Name)
		own, inherited := sql.ParseHeader(table.Text), sql.ParseHeader(view.Text)
		for i, column := range columns {
			columns[i].Comment = cmp.Or(own.Columns[column.Name], inherited.Columns[column.Name], shared[column.Name])
		}
		described = append(described, schema.View{Name: table.Name, Comment: own.Summary, Columns: columns})
	}
	return described, nil
}
