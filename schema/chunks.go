package schema

import (
	"context"
	"unsafe"

	engine "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2"
)

// Chunk is some rows of a result, by column, in the engine's own memory. Nothing of it may be kept after its visit.
type Chunk struct {
	Rows    int
	Columns []Vector
}

// Vector is one column of a chunk. A struct has Fields in the place of values.
type Vector struct {
	Name   string
	Type   duckdb.Type
	Fields []Vector

	values, validity unsafe.Pointer
}

// IsNull reports whether a row has no value.
func (v *Vector) IsNull(row int) bool {
	return v.validity != nil && at[uint64](v.validity, row/64)>>(row%64)&1 == 0
}

// Number gives a row of a column of fixed width. T must be the type in which the engine holds it: days for a date, microseconds for a time.
func Number[T bool | int8 | int32 | int64](v *Vector, row int) T {
	return at[T](v.values, row)
}

// Text gives a row of a VARCHAR column.
func (v *Vector) Text(row int) []byte {
	// This is duckdb_string_t: a length, and then up to twelve bytes, or four and the address of all.
	text := unsafe.Add(v.values, 16*row)
	length := at[uint32](text, 0)
	if length <= 12 {
		return unsafe.Slice((*byte)(unsafe.Add(text, 4)), length)
	}
	return unsafe.Slice(at[*byte](text, 1), length)
}

func at[T any](array unsafe.Pointer, i int) (value T) {
	return *(*T)(unsafe.Add(array, uintptr(i)*unsafe.Sizeof(value)))
}

// EachChunk visits a query's rows as the engine makes them. It is for results that are too large to hold, or to take value by value.
func (db *DB) EachChunk(ctx context.Context, query string, visit func(Chunk) error) error {
	return db.withNative(ctx, func(conn engine.Connection) error { return stream(ctx, conn, query, visit) })
}

func stream(ctx context.Context, conn engine.Connection, query string, visit func(Chunk) error) error {
	var statement engine.PreparedStatement
	defer engine.DestroyPrepare(&statement)
	if engine.Prepare(conn, query, &statement) == engine.StateError {
		return &duckdb.Error{Msg: engine.PrepareError(statement)}
	}
	var result engine.Result
	defer engine.DestroyResult(&result)
	//nolint:staticcheck // the C API has no other way to stream
	if engine.ExecutePreparedStreaming(statement, &result) == engine.StateError {
		return failureOf(ctx, &result)
	}
	columns := make([]Vector, engine.ColumnCount(&result))
	for i := range columns {
		columns[i] = describeVector(engine.ColumnName(&result, engine.IdxT(i)), engine.ColumnLogicalType(&result, engine.IdxT(i)))
	}
	for ctx.Err() == nil {
		chunk := engine.FetchChunk(result)
		if chunk.Ptr == nil {
			break
		}
		for i := range columns {
			columns[i].point(engine.DataChunkGetVector(chunk, engine.IdxT(i)))
		}
		err := visit(Chunk{int(engine.DataChunkGetSize(chunk)), columns})
		if engine.DestroyDataChunk(&chunk); err != nil {
			return err
		}
	}
	return failureOf(ctx, &result)
}

func describeVector(name string, t engine.LogicalType) Vector {
	defer engine.DestroyLogicalType(&t)
	v := Vector{Name: name, Type: engine.GetTypeId(t)}
	if v.Type == duckdb.TYPE_STRUCT {
		for i := range engine.StructTypeChildCount(t) {
			v.Fields = append(v.Fields, describeVector(engine.StructTypeChildName(t, i), engine.StructTypeChildType(t, i)))
		}
	}
	return v
}

func (v *Vector) point(to engine.Vector) {
	v.validity = engine.VectorGetValidity(to)
	if v.Fields == nil {
		v.values = engine.VectorGetData(to)
	}
	for i := range v.Fields {
		v.Fields[i].point(engine.StructVectorGetChild(to, engine.IdxT(i)))
	}
}
