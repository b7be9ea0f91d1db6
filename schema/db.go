// Package schema is the warehouse file: opening it, locking it, its tables,
// and the few calls by which the other packages read and write it.
package schema

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/go-viper/mapstructure/v2"
)

// DB is one connection to an engine. It serves one goroutine; see Connect.
type DB struct {
	// Conn is for registering functions and streaming rows.
	Conn *sql.Conn
	// Options are those it was opened with.
	Options Options

	pool *sql.DB
	// attached is set when the engine has a warehouse.
	attached bool
	// created is the warehouse's path if this connection made the file.
	created  string
	cleanups []func() error
}

// Connect opens one more connection to the same engine.
func (db *DB) Connect(ctx context.Context) (*DB, error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	other := &DB{Conn: conn, Options: db.Options, pool: db.pool, attached: db.attached, cleanups: []func() error{conn.Close}}
	if db.attached {
		if err := other.Exec(ctx, "USE "+catalogName); err != nil {
			return nil, errors.Join(err, other.Close())
		}
	}
	return other, nil
}

// Close releases the connection, and the file if this connection opened it.
func (db *DB) Close() error {
	var err error
	for _, cleanup := range slices.Backward(db.cleanups) {
		err = errors.Join(err, cleanup())
	}
	db.cleanups = nil
	return err
}

// Exec runs statements. Arguments bind to the last one.
func (db *DB) Exec(ctx context.Context, statements string, args ...any) error {
	_, err := db.Conn.ExecContext(ctx, statements, args...)
	return Explain(ctx, err)
}

// Transact commits all that work does, or none of it.
func (db *DB) Transact(ctx context.Context, work func() error) error {
	if err := db.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	if err := cmp.Or(work(), ctx.Err()); err != nil {
		_ = db.Exec(context.WithoutCancel(ctx), "ROLLBACK") // the first error is the one that explains
		return err
	}
	return db.Exec(context.WithoutCancel(ctx), "COMMIT")
}

// Rows runs a query and fills one T per row: a struct by column name (its JSON
// tag, or its field's name without underscores), anything else from the one column.
func Rows[T any](ctx context.Context, db *DB, query string, args ...any) ([]T, error) {
	all := []T{}
	err := Each(ctx, db, query, args, func(row T) error {
		all = append(all, row)
		return nil
	})
	return all, err
}

// One is Rows for a query with one row. With none it gives T's zero value.
func One[T any](ctx context.Context, db *DB, query string, args ...any) (row T, err error) {
	rows, err := Rows[T](ctx, db, query, args...)
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

// Each is Rows without collecting them.
func Each[T any](ctx context.Context, db *DB, query string, args []any, visit func(T) error) error {
	rows, err := db.Conn.QueryContext(ctx, query, args...)
	if err != nil {
		return Explain(ctx, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row, err := decodeRow[T](columns, values)
		if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return Explain(ctx, rows.Err())
}

func decodeRow[T any](columns []string, values []any) (T, error) {
	row, isPlain := values[0].(T)
	if isPlain || len(values) == 1 && values[0] == nil {
		return row, nil
	}
	input := values[0]
	if reflect.TypeFor[T]().Kind() == reflect.Struct {
		byName := make(map[string]any, len(columns))
		for i, name := range columns {
			byName[name] = values[i]
		}
		input = byName
	}
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: &row, TagName: "json", Squash: true, ErrorUnused: true,
		DecodeHook: mapstructure.TextUnmarshallerHookFunc(),
		MatchName: func(column, field string) bool {
			return column == field || strings.EqualFold(strings.ReplaceAll(column, "_", ""), field)
		},
	})
	if err != nil {
		return row, err
	}
	err = decoder.Decode(input)
	return row, err
}

// Row is the values of one new row, in the table's order.
type Row = []driver.Value

// Append adds rows to a table named as schema.table. Call it inside Transact.
func (db *DB) Append(table string, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return db.AppendEach(table, func(add func(...driver.Value) error) error {
		for _, row := range rows {
			if err := add(row...); err != nil {
				return err
			}
		}
		return nil
	})
}

// AppendEach is Append for rows that are too many to hold.
func (db *DB) AppendEach(table string, fill func(add func(...driver.Value) error) error) error {
	catalog := catalogName
	schema, name, _ := strings.Cut(table, ".")
	if schema == "temp" {
		catalog, schema = "temp", "main"
	}
	return db.Conn.Raw(func(conn any) error {
		appender, err := duckdb.NewAppender(conn.(driver.Conn), catalog, schema, name)
		if err != nil {
			return err
		}
		return cmp.Or(fill(appender.AppendRow), appender.Close())
	})
}

// Null is NULL for the zero value, and the value otherwise.
func Null[T comparable](value T) driver.Value {
	var zero T
	if value == zero {
		return nil
	}
	if valuer, ok := any(value).(driver.Valuer); ok {
		converted, _ := valuer.Value() // only hashes come here, and they cannot fail
		return converted
	}
	return value
}

// Identifier quotes a name where SQL takes no parameter.
func Identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// TableName quotes schema.table.
func TableName(table string) string {
	schema, name, _ := strings.Cut(table, ".")
	return Identifier(schema) + "." + Identifier(name)
}

// Literal quotes text where SQL takes no parameter.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// ExactPath keeps the engine's readers from taking a file's name as a glob.
func ExactPath(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

// Explain turns the engine's errors for an interrupt and for want of memory into ones to act on.
func Explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if engine, ok := errors.AsType[*duckdb.Error](err); ok && engine.Type == duckdb.ErrorTypeOutOfMemory {
		cause, _, _ := strings.Cut(engine.Msg, "\n")
		return fmt.Errorf("%s; allow more with --memory, or use fewer --threads", cause)
	}
	return err
}
