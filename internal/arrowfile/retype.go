package arrowfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/compute"
)

// storable gives the type under which Parquet can hold the same values.
func storable(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.StringViewType:
		return arrow.BinaryTypes.LargeString
	case *arrow.BinaryViewType:
		return arrow.BinaryTypes.LargeBinary
	case *arrow.DurationType:
		return arrow.PrimitiveTypes.Int64
	case *arrow.DictionaryType:
		return storable(t.ValueType)
	case *arrow.MapType:
		return arrow.MapOf(storable(t.KeyType()), storable(t.ItemType()))
	case *arrow.ListType:
		return arrow.ListOf(storable(t.Elem()))
	case *arrow.LargeListType:
		return arrow.LargeListOf(storable(t.Elem()))
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOf(t.Len(), storable(t.Elem()))
	case *arrow.StructType:
		return arrow.StructOf(storableFields(t.Fields())...)
	}
	return t
}

func storableFields(fields []arrow.Field) []arrow.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = storable(fields[i].Type)
	}
	return fields
}

// copyAs copies batches under a schema of the same structure.
func copyAs(ctx context.Context, to arrio.Writer, from arrio.Reader, schema *arrow.Schema) error {
	for {
		batch, err := from.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		columns := make([]arrow.Array, batch.NumCols())
		for i, column := range batch.Columns() {
			data, err := cast(ctx, column.Data(), schema.Field(i).Type)
			if err != nil {
				return fmt.Errorf("column %s: %w", schema.Field(i).Name, err)
			}
			columns[i] = array.MakeFromData(data)
		}
		if err := to.Write(array.NewRecordBatch(schema, columns, batch.NumRows())); err != nil {
			return err
		}
	}
}

// cast leaves plain values to the library, which does not reach into every container.
func cast(ctx context.Context, data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	if arrow.TypeEqual(data.DataType(), to) {
		return data, nil
	}
	if coded, isCoded := array.MakeFromData(data).(*array.Dictionary); isCoded {
		values, err := cast(ctx, data.Dictionary(), to)
		if err != nil {
			return nil, err
		}
		return dataOf(compute.TakeArray(ctx, array.MakeFromData(values), coded.Indices()))
	}
	nested, isNested := to.(arrow.NestedType)
	if !isNested {
		return dataOf(compute.CastToType(ctx, array.MakeFromData(data), to))
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		var err error
		if children[i], err = cast(ctx, child, nested.Fields()[i].Type); err != nil {
			return nil, err
		}
	}
	return array.NewData(to, data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
}

func dataOf(values arrow.Array, err error) (arrow.ArrayData, error) {
	if err != nil {
		return nil, err
	}
	return values.Data(), nil
}
