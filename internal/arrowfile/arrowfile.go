// Package arrowfile converts between Arrow IPC, which users bring and ask for,
// and Parquet, which the engine reads and writes.
package arrowfile

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// FromParquet writes a Parquet file's rows as an Arrow IPC stream, with the microseconds at these paths as durations.
func FromParquet(ctx context.Context, source parquet.ReaderAtSeeker, w io.Writer, durations ...Path) error {
	table, err := file.NewParquetReader(source)
	if err != nil {
		return err
	}
	reader, err := pqarrow.NewFileReader(table, pqarrow.ArrowReadProperties{BatchSize: 8192}, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	batches, err := reader.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return err
	}
	defer batches.Release()
	stated := withDurations(batches.Schema(), durations)
	writer := ipc.NewWriter(w, ipc.WithSchema(stated))
	return errors.Join(copyAs(ctx, writer, batches, stated), writer.Close())
}

// ToParquet rewrites an Arrow IPC file or stream as a Parquet file, and gives the schema that it had.
func ToParquet(ctx context.Context, sourcePath, targetPath string) (*arrow.Schema, error) {
	source, err := os.Open(sourcePath)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	batches, err := open(source)
	if err != nil {
		return nil, err
	}
	target, err := os.Create(targetPath)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	stored := arrow.NewSchema(storableFields(batches.Schema().Fields()), nil)
	writer, err := pqarrow.NewFileWriter(stored, target, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	if err := copyAs(ctx, writer, batches, stored); err != nil {
		return nil, err
	}
	return batches.Schema(), writer.Close()
}

// DecodeSchema reads the value of ARROW:schema in a Parquet file's metadata. No text gives a schema without fields.
func DecodeSchema(encoded string) (*arrow.Schema, error) {
	if encoded == "" {
		return arrow.NewSchema(nil, nil), nil
	}
	reader, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, fmt.Errorf("cannot read its Arrow schema, which says what its values mean: %w", err)
	}
	defer reader.Release()
	return reader.Schema(), nil
}

type batchReader interface {
	arrio.Reader
	Schema() *arrow.Schema
}

// open tells the two framings apart: only a file begins with the magic word.
func open(source *os.File) (batchReader, error) {
	buffered := bufio.NewReader(source)
	if magic, _ := buffered.Peek(len(ipc.Magic)); string(magic) == string(ipc.Magic) {
		return ipc.NewFileReader(source)
	}
	return ipc.NewReader(buffered)
}
