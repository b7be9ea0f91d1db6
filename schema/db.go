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
	// searchPath lists the schemas in which the connection looks for a name. It creates things in the first.
	searchPath string
	// created is the warehouse's path if this connection made the file.
	created  string
	cleanups []func() error
}

// Connect opens one more connection to the same engine.
func (db *DB) Connect(ctx context.Context) (*DB, error) { return db.connect(ctx, db.searchPath, "") }

// Apart gives work a connection of its own, whose temporary names and variables end with it.
func (db *DB) Apart(ctx context.Context, work func(*DB) error) error {
	other, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	return errors.Join(work(other), other.Close())
}

// WithScratch opens a connection that creates things in memory. It finds them first, and then what db finds,
// unless it is isolated. Unlike temporary tables, they are shared with the connections made from it,
// and are cut into row groups small enough to keep every thread busy.
func (db *DB) WithScratch(ctx context.Context, isIsolated bool) (*DB, error) {
	name := FunctionName("scratch")
	searchPath := name + ".main"
	if !isIsolated {
		searchPath += fmt.Sprintf(",%s.store,%s,%s.store", name, db.searchPath, catalogName)
	}
	other, err := db.connect(ctx, searchPath, fmt.Sprintf("ATTACH ':memory:' AS %s (ROW_GROUP_SIZE 16384); CREATE SCHEMA %[1]s.store;", name))
	if err != nil {
		return nil, err
	}
	other.cleanups = append(other.cleanups, func() error { return other.Exec(context.WithoutCancel(ctx), "USE memory; DETACH "+name) })
	return other, nil
}

func (db *DB) connect(ctx context.Context, searchPath, setUp string) (*DB, error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	other := &DB{Conn: conn, Options: db.Options, pool: db.pool, searchPath: searchPath, cleanups: []func() error{conn.Close}}
	if err := other.Exec(ctx, setUp+"SET search_path = "+Literal(searchPath)); err != nil {
		return nil, errors.Join(err, other.Close())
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
	if len(args) == 0 {
		return db.execPlanningOnce(ctx, statements)
	}
	_, err := db.Conn.ExecContext(ctx, statements, args...)
	return Explain(ctx, err)
}

// Transact commits all that work does, or none of it.
func (db *DB) Transact(ctx context.Context, work func() error) error {
	if err := db.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	err := work()
	if err = cmp.Or(err, ctx.Err()); err != nil {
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
