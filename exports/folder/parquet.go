package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/parquet-go/parquet-go"

	"almanac/internal/manifest"
	"almanac/schema"
)

// writeCopy has the engine write a table's rows, whatever their types, and a second reader check the file.
func (w *Writer) writeCopy(ctx context.Context, db *schema.DB, file manifest.File, query string) (err error) {
	staged := w.StagingPath(file.Path)
	file.Rows, err = schema.One[int64](ctx, db, fmt.Sprintf(
		"COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 4096, STRING_DICTIONARY_PAGE_SIZE_LIMIT 65536, WRITE_BLOOM_FILTER false, USE_TMP_FILE false)",
		query, schema.Literal(staged)))
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if err := readBack(staged, file.Rows); err != nil {
		return fmt.Errorf("%s does not read back: %w", file.Path, err)
	}
	return w.Add(file)
}

// readBack decodes every page with parquet-go, which shares no code with the engine that wrote it.
func readBack(path string, rows int64) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	file, err := parquet.OpenFile(source, info.Size(), parquet.ReadBufferSize(256<<10))
	if err != nil {
		return err
	}
	for column, name := range file.Schema().Columns() {
		var found int64
		for _, group := range file.RowGroups() {
			n, err := countRows(group.ColumnChunks()[column].Pages())
			if err != nil {
				return fmt.Errorf("column %v: %w", name, err)
			}
			found += n
		}
		if found != rows {
			return fmt.Errorf("column %v: found %d rows, wanted %d", name, found, rows)
		}
	}
	return nil
}

func countRows(pages parquet.Pages) (rows int64, err error) {
	defer pages.Close()
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return 0, err
		}
		rows += page.NumRows()
		parquet.Release(page)
	}
}
