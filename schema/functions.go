package schema

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"
)

// Go functions serve jobs only. Views never call them, so the file works in any client.

var functions atomic.Int64

// FunctionName gives a name that the engine has not seen: it cannot replace a function.
func FunctionName(stem string) string { return fmt.Sprintf("%s_%d", stem, functions.Add(1)) }

// TypeOf describes one of the engine's primitive types.
func TypeOf(t duckdb.Type) duckdb.TypeInfo {
	info, err := duckdb.NewTypeInfo(t)
	if err != nil {
		panic(err) // only nested types fail, and callers name constants
	}
	return info
}

// RegisterText registers a function from text to text and gives its name. The
// engine calls start once per chunk, on any thread; the function that it gives
// must keep no part of its input. NULL gives NULL.
func (db *DB) RegisterText(stem string, arguments int, start func() func(in []string) string) (string, error) {
	name := FunctionName(stem)
	return name, duckdb.RegisterScalarUDF(db.Conn, name, &textFunction{arguments, start})
}

type textFunction struct {
	arguments int
	start     func() func(in []string) string
}

func (f *textFunction) Config() duckdb.ScalarFuncConfig {
	text := TypeOf(duckdb.TYPE_VARCHAR)
	// Volatile keeps the optimiser from calling it once for each use of its result.
	return duckdb.ScalarFuncConfig{InputTypeInfos: slices.Repeat([]duckdb.TypeInfo{text}, f.arguments), ResultTypeInfo: text, Volatile: true}
}

func (f *textFunction) Executor() duckdb.ScalarFuncExecutor {
	// Without a binder, the driver sets the call's context on first use, from several threads at once.
	keepContext := func(ctx context.Context, _ []duckdb.ScalarUDFArg) (context.Context, error) { return ctx, nil }
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: f.execute, ScalarBinder: keepContext}
}

func (f *textFunction) execute(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
	views := make([]duckdb.VectorView[string], f.arguments)
	for i := range views {
		vector, err := chunk.GetInputChunk().GetVector(i)
		if err != nil {
			return err
		}
		if views[i], err = duckdb.GetVectorView[string](vector); err != nil {
			return err
		}
	}
	results, err := duckdb.GetVectorWriter[string](chunk.GetResultVector())
	if err != nil {
		return err
	}
	call, in := f.start(), make([]string, f.arguments)
	for row := range results.Len() {
		hasNull := false
		for i, view := range views {
			value, valid, err := view.GetValueBorrowed(row)
			if err != nil {
				return err
			}
			in[i], hasNull = value, hasNull || !valid
		}
		if hasNull {
			err = results.SetNull(row)
		} else {
			err = results.Set(row, call(in))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
