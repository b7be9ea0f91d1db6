package ingest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"almanac/internal/wire"
)

// A capsules file is JSON text, the same gzipped, or Parquet. Its first bytes say which.
type encoding int

const (
	plainText encoding = iota
	gzipped
	parquetFile
)

func encodingOf(f *os.File) encoding {
	var magic [4]byte
	_, _ = f.ReadAt(magic[:], 0) // a shorter file is text
	switch {
	case string(magic[:2]) == "\x1f\x8b":
		return gzipped
	case string(magic[:]) == "PAR1":
		return parquetFile
	}
	return plainText
}

// capsuleReader gives the capsules of a file one by one.
type capsuleReader struct {
	file     *os.File
	encoding encoding
	// next gives a capsule, valid until the next call, and its line or row; then io.EOF.
	next func() ([]byte, int, error)
	// labels are the other text columns of a Parquet file's latest row.
	labels []string
}

// openCapsules refuses to give more than limit bytes of text.
func openCapsules(path string, limit int64) (*capsuleReader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &capsuleReader{file: f, encoding: encodingOf(f)}
	var text io.Reader = f
	switch r.encoding {
	case parquetFile:
		err = r.openParquet(limit)
	case gzipped:
		if text, err = gzip.NewReader(bufio.NewReaderSize(f, 64<<10)); err != nil {
			break
		}
		fallthrough
	default:
		r.next = wire.NewSplitter(&boundedText{text: text, limit: limit}).Next
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return r, nil
}

func (r *capsuleReader) close() { _ = r.file.Close() }

type boundedText struct {
	text        io.Reader
	read, limit int64
}

func (b *boundedText) Read(p []byte) (int, error) {
	n, err := b.text.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return 0, tooLarge(b.limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the file is damaged or cut short: %w", err)
	}
	return n, err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("file inflates past the limit of %d bytes (beside a record, eight times its uncompressed_bytes plus 1 MiB)", limit)
}

// refusePanic makes an error of the Parquet reader's panic at some damaged files.
func refusePanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func (r *capsuleReader) openParquet(limit int64) (err error) {
	defer refusePanic(&err)
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	table, err := parquet.OpenFile(r.file, info.Size())
	if err != nil {
		return err
	}
	column, found := table.Schema().Lookup("capsule_json")
	if !found || column.Node.Type().Kind() != parquet.ByteArray {
		return errors.New("found Parquet without a text column capsule_json")
	}
	rows, buffer := parquet.NewReader(table), make([]parquet.Row, 1)
	number, read := 0, int64(0)
	r.next = func() (capsule []byte, row int, err error) {
		defer refusePanic(&err)
		number++
		if n, err := rows.ReadRows(buffer); n == 0 {
			return nil, number, cmp.Or(err, io.EOF)
		}
		r.labels = slices.Grow(r.labels[:0], len(buffer[0]))
		for _, value := range buffer[0] {
			switch {
			case value.Kind() != parquet.ByteArray:
			case value.Column() == column.ColumnIndex:
				capsule = value.ByteArray()
			case len(value.ByteArray()) <= 200:
				r.labels = append(r.labels, fmt.Sprint(value.Column(), "=", value))
			}
		}
		if read += int64(len(capsule)); read > limit {
			return nil, number, tooLarge(limit)
		}
		return capsule, number, nil
	}
	return nil
}

// linesFile is a gzipped capsules file being written.
type linesFile struct {
	file   *os.File
	zipper *gzip.Writer
}

func createLines(dir string) (*linesFile, error) {
	f, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	return &linesFile{file: f, zipper: gzip.NewWriter(f)}, nil
}

// add keeps its error for close, as the gzip writer does.
func (f *linesFile) add(capsule []byte) {
	_, _ = f.zipper.Write(capsule)
	_, _ = f.zipper.Write([]byte{'\n'})
}

func (f *linesFile) close() error { return cmp.Or(f.zipper.Close(), f.file.Close()) }
