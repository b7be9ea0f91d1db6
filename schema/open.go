package schema

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// FormatVersion is the layout of the tables. A file with a higher one is refused untouched.
const FormatVersion = 1

// catalogName is the warehouse's name in SQL, whatever its file is called.
const catalogName = "almanac"

// Options say where the warehouse is and what the engine may use.
type Options struct {
	Path string
	// Memory is the engine's limit, such as "2GB". Empty means one that suits the work.
	Memory string
	// Threads of zero means all cores.
	Threads int
	// Wait is how long to wait for a busy file.
	Wait time.Duration
	// Notice tells the user something while they wait. It may be nil.
	Notice func(message string)
	// Now is the clock. Nil means the real one.
	Now func() time.Time

	// isBound is set when Bounded chose Memory; isLifted, once that has proved too little.
	isBound, isLifted bool
}

// Cores is the number of threads to work on.
func (o Options) Cores() int { return cmp.Or(o.Threads, runtime.GOMAXPROCS(0)) }

// Clock is the present time, as the warehouse can hold it.
func (o Options) Clock() time.Time {
	now := time.Now
	if o.Now != nil {
		now = o.Now
	}
	return now().UTC().Truncate(time.Microsecond)
}

// ErrNoWarehouse is returned by Read and Write when there is no file.
var ErrNoWarehouse = errors.New("no warehouse")

// Scratch starts an engine without a warehouse.
func Scratch(ctx context.Context, o Options) (*DB, error) {
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false&threads="+strconv.Itoa(o.Cores()), nil)
	if err != nil {
		return nil, err
	}
	db := &DB{Options: o, pool: sql.OpenDB(connector)}
	// A returned connection would keep its temporary tables and variables.
	db.pool.SetMaxIdleConns(0)
	db.cleanups = append(db.cleanups, db.pool.Close)
	if db.Conn, err = db.pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	db.cleanups = append(db.cleanups, db.Conn.Close)
	// The engine makes this folder only if it has to spill, and removes it again.
	spill := filepath.Join(os.TempDir(), "almanac-spill-"+rand.Text())
	settings := "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL temp_directory = " + Literal(spill)
	if o.Memory != "" {
		settings += "; SET GLOBAL memory_limit = " + Literal(o.Memory)
	}
	if err := db.Exec(ctx, settings); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Ephemeral starts an engine with the warehouse's tables in memory, and no views.
func Ephemeral(ctx context.Context, o Options) (*DB, error) {
	db, err := Scratch(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(db.attach(ctx, ":memory:", writable), db.createTables(ctx)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Read opens the warehouse read-only, waiting for a writer to finish.
func Read(ctx context.Context, o Options) (*DB, error) {
	path, err := locate(o.Path)
	if err != nil {
		return nil, err
	}
	db, err := Scratch(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := o.whileBusy(ctx, func() error { return db.attachChecked(ctx, path) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Write opens an existing warehouse for writing.
func Write(ctx context.Context, o Options) (*DB, error) {
	if _, err := locate(o.Path); err != nil {
		return nil, err
	}
	return Create(ctx, o)
}

// Create is Write, and makes the warehouse if there is none.
func Create(ctx context.Context, o Options) (db *DB, err error) {
	path, err := locate(o.Path)
	if errors.Is(err, ErrNoWarehouse) {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return nil, err
	}
	unlock, err := o.Lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	if db, err = Scratch(ctx, o.Bounded()); err != nil {
		return nil, errors.Join(err, unlock())
	}
	db.cleanups = append([]func() error{unlock}, db.cleanups...)
	if err := db.attachForWriting(ctx, path); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// Closing would checkpoint too, but would not say that the disk is full.
	db.cleanups = append(db.cleanups, func() error { return db.Exec(context.WithoutCancel(ctx), "CHECKPOINT") })
	return db, nil
}

// DiscardIfNew removes a warehouse that this connection created, if it holds no signed file.
func (db *DB) DiscardIfNew(ctx context.Context) error {
	if db.created == "" {
		return nil
	}
	isEmpty, err := One[bool](ctx, db, "SELECT NOT EXISTS (FROM store.documents) AND NOT EXISTS (FROM store.kept)")
	if err != nil || !isEmpty {
		return err
	}
	return os.Remove(db.created)
}

// Build has fill make a new warehouse aside, and gives it its name only when it is whole.
func Build(ctx context.Context, o Options, fill func(*DB) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(o.Path), 0o755); err != nil {
		return err
	}
	unlock, err := o.Lock(ctx, o.Path+".lock")
	if err != nil {
		return err
	}
	dir := o.Path + ".draft"
	defer func() { err = errors.Join(err, os.RemoveAll(dir), unlock()) }()
	afresh := func(ctx context.Context, o Options) (*DB, error) {
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
		return Create(ctx, o)
	}
	draft := o
	draft.Path = filepath.Join(dir, "draft.duckdb")
	if _, err := With(ctx, afresh, draft, func(db *DB) (bool, error) { return true, fill(db) }); err != nil {
		return err
	}
	if _, err := os.Lstat(o.Path); err == nil {
		return fmt.Errorf("%s was created meanwhile, and is never overwritten", o.Path)
	}
	// The log of a warehouse that was deleted must not be replayed into this one.
	return cmp.Or(os.RemoveAll(o.Path+".wal"), os.Rename(draft.Path, o.Path))
}

// locate gives the file's real path, so that its lock and its copy land beside it.
func locate(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return absolute, fmt.Errorf("%w at %s: make one with `almanac daily` or `almanac demo`, or name yours with --db", ErrNoWarehouse, path)
	}
	return real, err
}

// Sandbox cuts the engine off from all files and settings, before it runs a stranger's query.
func (db *DB) Sandbox(ctx context.Context) error {
	return db.Exec(ctx, "SET GLOBAL enable_external_access = false; SET GLOBAL lock_configuration = true")
}

// SetAsOf makes the views show what the runs up to then knew. The zero time undoes it.
func (db *DB) SetAsOf(ctx context.Context, asOf time.Time) error {
	return db.Exec(ctx, "SET VARIABLE as_of = ?::TIMESTAMPTZ", Null(asOf))
}
