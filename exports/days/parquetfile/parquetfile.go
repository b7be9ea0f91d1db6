// Package parquetfile writes the engine's rows as Parquet files, one after another. The bytes of a
// file follow from its rows alone: not from how they came in chunks, nor from the engine or the processor.
package parquetfile

import (
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"almanac/schema"
)

const (
	// stepRows go to the library at a time. Pages and row groups end only between steps, so those are counted from the file's first row.
	stepRows = 256
	// A row group ends at either size. The Hub's viewer reads a group at a time, and bodies are large.
	groupRows  = 122_880
	groupBytes = 8 << 20
)

// codec is the quickest zstd, but it also packs what has no repeats, which halves an id.
type codec struct{ compress.Codec }

var encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false))

func (codec) Encode(to, page []byte) ([]byte, error) { return encoder.EncodeAll(page, to[:0]), nil }

// Writer writes files that have the same columns.
type Writer struct {
	out *parquet.GenericWriter[struct{}]
	// step holds, by column, the rows that the library does not have yet.
	step [][]parquet.Value
	// rows and bytes measure the open row group.
	rows, bytes int
}

// New takes the names and types of the columns from a chunk.
func New(chunk schema.Chunk) (*Writer, error) {
	root, err := groupOf(chunk.Columns)
	if err != nil {
		return nil, err
	}
	out := parquet.NewGenericWriter[struct{}](io.Discard, parquet.NewSchema("almanac", root), parquet.Compression(codec{&parquet.Zstd}), parquet.DataPageVersion(1),
		parquet.DataPageStatistics(false), parquet.SkipPageBounds("body"), parquet.CreatedBy("almanac", "1", "parquet-go"))
	w := &Writer{out: out, step: make([][]parquet.Value, len(out.ColumnWriters()))}
	for i := range w.step {
		w.step[i] = make([]parquet.Value, 0, stepRows)
	}
	return w, nil
}

// Begin starts a file.
func (w *Writer) Begin(file io.Writer) { w.out.Reset(file) }

// Write adds the rows of a chunk from first up to end.
func (w *Writer) Write(chunk schema.Chunk, first, end int) error {
	leaves := leavesOf(chunk.Columns, nil)
	for first < end {
		held := len(w.step[0])
		n := min(end-first, stepRows-held)
		for i, leaf := range leaves {
			w.step[i] = w.step[i][:held+n]
			w.bytes += leaf.fill(w.step[i][held:], first)
		}
		if first += n; held+n == stepRows {
			if err := w.handOver(); err != nil {
				return err
			}
		} else if end == chunk.Rows {
			w.own(held)
		}
	}
	return nil
}

// own copies the text that is still borrowed from a chunk that is about to end.
func (w *Writer) own(first int) {
	for _, values := range w.step {
		for i := first; i < len(values); i++ {
			values[i] = values[i].Clone()
		}
	}
}

func (w *Writer) handOver() error {
	w.rows += len(w.step[0])
	for i, column := range w.out.ColumnWriters() {
		if _, err := column.WriteRowValues(w.step[i]); err != nil {
			return err
		}
		w.step[i] = w.step[i][:0]
	}
	if w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	w.rows, w.bytes = 0, 0
	return w.out.Flush()
}

// End finishes the file. If its last rows did not end their chunk, that chunk must still be there.
func (w *Writer) End() error {
	if err := w.handOver(); err != nil {
		return err
	}
	w.rows, w.bytes = 0, 0
	return w.out.Close()
}
