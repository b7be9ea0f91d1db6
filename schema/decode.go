package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
)

// decoderOf finds each column's place in a T once, since matching names for each row takes most of the time of a long result.
func decoderOf[T any](columns []string) (func(values []any) (T, error), error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return func(values []any) (row T, err error) {
			err = set(reflect.ValueOf(&row).Elem(), values[0])
			return row, err
		}, nil
	}
	fields, places := reflect.VisibleFields(t), make([][]int, len(columns))
	for i, column := range columns {
		found := slices.IndexFunc(fields, func(f reflect.StructField) bool {
			tag, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			return f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct) && isNamed(column, cmp.Or(tag, f.Name))
		})
		if found < 0 {
			return nil, fmt.Errorf("found the column %s, wanted a field of %s", column, t)
		}
		places[i] = fields[found].Index
	}
	return func(values []any) (row T, err error) {
		for i, value := range values {
			if err := set(reflect.ValueOf(&row).Elem().FieldByIndex(places[i]), value); err != nil {
				return row, fmt.Errorf("column %s: %w", columns[i], err)
			}
		}
		return row, nil
	}, nil
}

func isNamed(column, field string) bool {
	return column == field || strings.EqualFold(strings.ReplaceAll(column, "_", ""), field)
}

// set leaves the zero value for a NULL.
func set(target reflect.Value, value any) error {
	if value == nil {
		return nil
	}
	if reflect.TypeOf(value) == target.Type() {
		target.Set(reflect.ValueOf(value))
		return nil
	}
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: target.Addr().Interface(), TagName: "json", Squash: true, ErrorUnused: true, DecodeHook: hooks, MatchName: isNamed,
	})
	if err != nil {
		return err
	}
	return decoder.Decode(value)
}

var hooks = mapstructure.ComposeDecodeHookFunc(mapstructure.TextUnmarshallerHookFunc(), setBytes)

// setBytes stores a blob whole, and leaves nothing to decode: the library would take it byte by byte.
func setBytes(from, to reflect.Value) (any, error) {
	if blob, isBlob := from.Interface().([]byte); isBlob && to.Type() == from.Type() {
		to.SetBytes(blob)
		return nil, nil
	}
	return from.Interface(), nil
}
