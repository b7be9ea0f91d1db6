package schema

import (
	"context"
	"database/sql/driver"
	"time"

	engine "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2"
)

// withNative gives work the connection as the engine's C API has it, and interrupts it once ctx is done.
func (db *DB) withNative(ctx context.Context, work func(engine.Connection) error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return Explain(ctx, db.Conn.Raw(func(conn any) error {
		return duckdb.WithNativeConnection(conn.(driver.Conn), func(native engine.Connection) error {
			finished, stopped := make(chan struct{}), make(chan struct{})
			cancel := context.AfterFunc(ctx, func() {
				defer close(stopped)
				// The engine forgets an interrupt when it starts a statement.
				for again := time.Tick(20 * time.Millisecond); ; {
					engine.Interrupt(native)
					select {
					case <-finished:
						return
					case <-again:
					}
				}
			})
			defer func() {
				if close(finished); !cancel() {
					<-stopped // the connection must outlive the interrupts
				}
			}()
			return work(native)
		})
	}))
}

// execPlanningOnce goes past the driver, which prepares each statement: the engine then plans it again to run it.
func (db *DB) execPlanningOnce(ctx context.Context, statements string) error {
	return db.withNative(ctx, func(conn engine.Connection) error {
		var result engine.Result
		defer engine.DestroyResult(&result)
		if engine.Query(conn, statements, &result) == engine.StateError {
			return failureOf(ctx, &result)
		}
		return nil
	})
}

func failureOf(ctx context.Context, result *engine.Result) error {
	if message := engine.ResultError(result); message != "" {
		return &duckdb.Error{Type: duckdb.ErrorType(engine.ResultErrorType(result)), Msg: message}
	}
	return ctx.Err()
}
