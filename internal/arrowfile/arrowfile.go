// Package arrowfile converts between Arrow IPC, which users bring and ask for,
// and Parquet, which the engine reads and writes.
package arrowfile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// FromParquet writes a Parquet file's rows as an Arrow IPC stream.
func FromParquet(ctx context.Context, source parquet.ReaderAtSeeker, w io.Writer) error {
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
	writer := ipc.NewWriter(w, ipc.WithSchema(batches.Schema()))
	_, err = arrio.Copy(writer, batches)
	return errors.Join(err, writer.Close())
}

// ToParquet rewrites an Arrow IPC file or stream as a Parquet file.
func ToParquet(sourcePath, targetPath string) error {
	source, err := os.Open(sourcePath)
	if err != nil {
		return err
	}
	defer source.Close()
	batches, err := open(source)
	if err != nil {
		return err
	}
	target, err := os.Create(targetPath)
	if err != nil {
		return err
	}
	defer target.Close()
	writer, err := pqarrow.NewFileWriter(batches.Schema(), target, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	if _, err := arrio.Copy(writer, batches); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return writer.Close()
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
