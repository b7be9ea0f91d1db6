// Package schema is the warehouse file: opening it, locking it, its tables,
// and the few calls by which the other packages read and write it.
package schema

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// DB is one connection to an engine. It serves one goroutine; see Connect.
type DB struct {
	// Conn is for registering functions and streaming rows.
	Conn *sql.Conn
	// Options are those it was opened with.
	Options Options

	pool *sql.DB
	// view is the statement that makes a connection see what this one sees.
	view string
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
	other := &DB{Conn: conn, Options: db.Options, pool: db.pool, view: db.view, cleanups: []func() error{conn.Close}}
	if db.view != "" {
		if err := other.Exec(ctx, db.view); err != nil {
			return nil, errors.Join(err, other.Close())
		}
	}
	return other, nil
}

// WithScratch opens a connection that creates things in memory, and finds them before
// the warehouse's own. Unlike temporary tables, they are shared with the connections
// made from it, and are cut into row groups small enough to keep every thread busy.
func (db *DB) WithScratch(ctx context.Context) (*DB, error) {
	other, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	other.view = fmt.Sprintf("SET search_path = 'scratch.main,%[1]s.main,%[1]s.store,%[1]s.carry'", catalogName)
	other.cleanups = append(other.cleanups, func() error {
		return other.Exec(context.WithoutCancel(ctx), db.view+"; DETACH DATABASE IF EXISTS scratch")
	})
	if err := other.Exec(ctx, "ATTACH ':memory:' AS scratch (ROW_GROUP_SIZE 16384);"+other.view); err != nil {
		return nil, errors.Join(err, other.Close())
	}
	return other, nil
}

// Tables names the tables of one of the warehouse's schemas.
func (db *DB) Tables(ctx context.Context, schema string) ([]string, error) {
	return Rows[string](ctx, db, "SELECT table_name FROM duckdb_tables() WHERE database_name = ? AND schema_name = ? ORDER BY 1", catalogName, schema)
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
	// A commit or a checkpoint that runs out has another type, but gives the same advice.
	if engine, ok := errors.AsType[*duckdb.Error](err); ok && (engine.Type == duckdb.ErrorTypeOutOfMemory || strings.Contains(engine.Msg, "SET memory_limit=")) {
		cause, _, _ := strings.Cut(engine.Msg, "\n")
		return fmt.Errorf("%s; %w", cause, ErrMemory)
	}
	return err
}
