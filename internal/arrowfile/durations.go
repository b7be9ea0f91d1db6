package arrowfile

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// Path leads to a value: the place of its column, and then its place in each struct, or 0 in a list.
type Path []int

// Then gives the path one step further.
func (p Path) Then(place int) Path { return append(slices.Clone(p), place) }

// SchemaWithDurations gives the ARROW:schema for a Parquet file whose integers at these paths are microseconds.
func SchemaWithDurations(source parquet.ReaderAtSeeker, durations []Path) (string, error) {
	table, err := file.NewParquetReader(source)
	if err != nil {
		return "", err
	}
	plain, err := pqarrow.FromParquet(table.MetaData().Schema, &pqarrow.ArrowReadProperties{}, nil)
	if err != nil {
		return "", err
	}
	var encoded bytes.Buffer
	err = ipc.NewWriter(&encoded, ipc.WithSchema(withDurations(plain, durations))).Close()
	return base64.StdEncoding.EncodeToString(encoded.Bytes()), err
}

func withDurations(plain *arrow.Schema, durations []Path) *arrow.Schema {
	fields := slices.Clone(plain.Fields())
	for _, path := range durations {
		fields[path[0]].Type = withDuration(fields[path[0]].Type, path[1:])
	}
	return arrow.NewSchema(fields, nil)
}

func withDuration(t arrow.DataType, path Path) arrow.DataType {
	if len(path) == 0 {
		return arrow.FixedWidthTypes.Duration_us
	}
	fields := slices.Clone(t.(arrow.NestedType).Fields())
	fields[path[0]].Type = withDuration(fields[path[0]].Type, path[1:])
	if t.ID() == arrow.STRUCT {
		return arrow.StructOf(fields...)
	}
	return arrow.ListOfField(fields[0])
}
