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

// capsuleReader gives the capsules of a file one by one.
type capsuleReader struct {
	file   *os.File
	isGzip bool
	// next gives a capsule, valid until the next call, and its line or row; then io.EOF.
	next func() ([]byte, int, error)
	// labels are the other text columns of a Parquet file's latest row.
	labels []string
}

// openCapsules reads JSON text, the same gzipped, or Parquet, as the first bytes say. It refuses to give more than limit bytes of text.
func openCapsules(path string, limit int64) (*capsuleReader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var magic [4]byte
	_, _ = f.ReadAt(magic[:], 0) // a shorter file is text
	r := &capsuleReader{file: f, isGzip: string(magic[:2]) == "\x1f\x8b"}
	var text io.Reader = f
	if r.isGzip {
		text, err = gzip.NewReader(bufio.NewReaderSize(f, 64<<10))
	}
	if string(magic[:]) == "PAR1" {
		err = r.openParquet(limit)
	} else if err == nil {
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

// split writes each set of rows, counted from zero, to a new file of gzipped lines in dir, in one pass.
func (r *capsuleReader) split(dir string, sets ...[]int) (paths []string, err error) {
	targets := map[int][]io.Writer{}
	for _, rows := range sets {
		file, failure := os.CreateTemp(dir, "")
		if failure != nil {
			return nil, failure
		}
		zipper := gzip.NewWriter(file)
		defer func() { err = errors.Join(err, zipper.Close(), file.Close()) }()
		paths = append(paths, file.Name())
		for _, row := range rows {
			targets[row] = append(targets[row], zipper)
		}
	}
	for row := 0; len(targets) > 0 && err == nil; row++ {
		var capsule []byte
		if capsule, _, err = r.next(); err == nil {
			_, err = fmt.Fprintf(io.MultiWriter(targets[row]...), "%s\n", capsule)
		}
		delete(targets, row)
	}
	return paths, err
}
