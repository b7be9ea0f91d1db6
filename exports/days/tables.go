package days

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"almanac/exports/days/parquetfile"
	"almanac/internal/manifest"
	"almanac/schema"
	"almanac/sql"
)

var tables = sync.OnceValue(sql.Exports)

// dealer takes some of a table's rows.
type dealer func(schema.Chunk) error

// writeFigures writes all of a stretch but its capsules.
func (w *Writer) writeFigures(ctx context.Context, db *schema.DB, s stretch) error {
	hasProbes := slices.ContainsFunc(s, func(d day) bool { return d.HasProbes })
	for _, table := range tables() {
		if table.Name == "capsules" || table.Name == "probes" && !hasProbes {
			continue
		}
		if err := w.writeTable(ctx, db, s, table.Name, func(deal dealer) error { return db.EachChunk(ctx, table.SQL, deal) }); err != nil {
			return err
		}
	}
	return w.writeJSON(ctx, db, s)
}

// writeCapsules sorts a large day in ranges of ids: the engine's own sort needs more memory the more it spills.
func (w *Writer) writeCapsules(ctx context.Context, db *schema.DB, s stretch) error {
	table, _ := tables().Find("capsules")
	capsules, _ := s.size()
	pieces := 1 + capsules/(stretchCapsules+1)
	return w.writeTable(ctx, db, s, table.Name, func(deal dealer) error {
		for piece := range pieces {
			if err := db.Exec(ctx, s.choosing(piece, pieces)); err != nil {
				return err
			}
			if err := db.EachChunk(ctx, table.SQL, deal); err != nil {
				return err
			}
		}
		return nil
	})
}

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

// writeTable writes the rows that read gives to deal.
func (w *Writer) writeTable(ctx context.Context, db *schema.DB, s stretch, table string, read func(deal dealer) error) error {
	t := &tableFiles{Writer: w, stretch: s, table: table}
	defer func() { t.file.Close() }()
	if err := read(t.deal); err != nil {
		return fmt.Errorf("%s of %s: %w", table, s, err)
	}
	if len(t.written) == 0 {
		return nil
	}
	if err := t.end(); err != nil {
		return err
	}
	if err := t.readBack(ctx, db); err != nil {
		return fmt.Errorf("%s of %s does not read back: %w", table, s, err)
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
	if len(found) != len(t.written) {
		return fmt.Errorf("found %d days, wanted %d", len(found), len(t.written))
	}
	for i, file := range t.written {
		if found[i].Rows != file.Rows {
			return fmt.Errorf("%s: found %d rows, wanted %d", file.Path, found[i].Rows, file.Rows)
		}
	}
	return nil
}
