package parquetfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/parquet-go/parquet-go"

	"almanac/schema"
)

// group is a struct whose fields keep their order. The library's own sorts them by name.
type group struct {
	parquet.Group
	fields []parquet.Field
}

func (g group) Fields() []parquet.Field { return g.fields }

func groupOf(columns []schema.Vector) (parquet.Node, error) {
	g := group{Group: parquet.Group{}}
	for _, column := range columns {
		node, err := nodeOf(column)
		if err != nil {
			return nil, err
		}
		g.Group[column.Name] = parquet.Optional(node)
		g.fields = append(g.fields, parquet.Group{column.Name: g.Group[column.Name]}.Fields()[0])
	}
	return g, nil
}

func nodeOf(column schema.Vector) (parquet.Node, error) {
	node, isPlain := plainTypes[column.Type]
	switch {
	case column.Type == duckdb.TYPE_STRUCT:
		return groupOf(column.Fields)
	case !isPlain:
		return nil, fmt.Errorf("column %s: found the engine's type %d, wanted text, a number, a date, a time, a boolean or a struct of those", column.Name, column.Type)
	}
	// Repeats are left to zstd. The library packs a dictionary's indexes otherwise with AVX2 than without.
	return parquet.Encoded(node, &parquet.Plain), nil
}

var plainTypes = map[duckdb.Type]parquet.Node{
	duckdb.TYPE_BOOLEAN:      parquet.Leaf(parquet.BooleanType),
	duckdb.TYPE_TINYINT:      parquet.Int(8),
	duckdb.TYPE_INTEGER:      parquet.Int(32),
	duckdb.TYPE_BIGINT:       parquet.Int(64),
	duckdb.TYPE_DOUBLE:       parquet.Leaf(parquet.DoubleType),
	duckdb.TYPE_DATE:         parquet.Date(),
	duckdb.TYPE_TIMESTAMP_TZ: parquet.Timestamp(parquet.Microsecond),
	duckdb.TYPE_VARCHAR:      parquet.String(),
}

// leaf is the way to one of a file's columns: the structs around it, outermost first, and then itself.
type leaf []*schema.Vector

func leavesOf(columns []schema.Vector, around leaf) (leaves []leaf) {
	for i := range columns {
		path := append(slices.Clone(around), &columns[i])
		if columns[i].Fields == nil {
			leaves = append(leaves, path)
		}
		leaves = append(leaves, leavesOf(columns[i].Fields, path)...)
	}
	return leaves
}

// fill gives values the rows from first on, and measures their text, which is borrowed from the chunk.
func (l leaf) fill(values []parquet.Value, first int) (bytes int) {
	switch v := l[len(l)-1]; v.Type {
	case duckdb.TYPE_VARCHAR:
		for i := range values {
			if !v.IsNull(first + i) {
				text := v.Text(first + i)
				values[i], bytes = parquet.ByteArrayValue(text).Level(0, len(l), 0), bytes+len(text)
			}
		}
	case duckdb.TYPE_DOUBLE:
		fillNumbers(l, values, first, func(bits int64) parquet.Value { return parquet.DoubleValue(math.Float64frombits(uint64(bits))) })
	case duckdb.TYPE_BIGINT, duckdb.TYPE_TIMESTAMP_TZ:
		fillNumbers(l, values, first, parquet.Int64Value)
	case duckdb.TYPE_INTEGER, duckdb.TYPE_DATE:
		fillNumbers(l, values, first, parquet.Int32Value)
	case duckdb.TYPE_TINYINT:
		fillNumbers(l, values, first, func(n int8) parquet.Value { return parquet.Int32Value(int32(n)) })
	default:
		fillNumbers(l, values, first, func(n int8) parquet.Value { return parquet.BooleanValue(n != 0) })
	}
	// A null says how many of the structs around it are there.
	for depth, v := range slices.Backward(l) {
		null := parquet.Value{}.Level(0, depth, 0)
		for i := range values {
			if v.IsNull(first + i) {
				values[i] = null
			}
		}
	}
	return bytes
}

// fillNumbers makes each run of equal values once, since that is the slow part.
func fillNumbers[T int8 | int32 | int64](l leaf, values []parquet.Value, first int, valueOf func(T) parquet.Value) {
	var last T
	v, value := l[len(l)-1], valueOf(last).Level(0, len(l), 0)
	for i := range values {
		if n := schema.Number[T](v, first+i); n != last {
			last, value = n, valueOf(n).Level(0, len(l), 0)
		}
		values[i] = value
	}
}
