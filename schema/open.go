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
	// Finish is needed to open a file of another release.
	Finish Finisher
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

func (o Options) notice(message string) {
	if o.Notice != nil {
		o.Notice(message)
	}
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
	if err = db.attach(ctx, ":memory:", "ROW_GROUP_SIZE 16384"); err == nil {
		err = db.createTables(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Read opens the warehouse read-only, waiting for a writer to finish. It never changes the file.
func Read(ctx context.Context, o Options) (*DB, error) {
	path, err := locate(o.Path)
	if err != nil {
		return nil, err
	}
	db, err := Scratch(ctx, o)
	if err != nil {
		return nil, err
	}
	err = o.whileBusy(ctx, func() error {
		found, err := db.attachChecked(ctx, path)
		if err != nil || found.isCurrent() {
			return err
		}
		return db.readUpgraded(ctx, path, found)
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Write opens an existing warehouse for writing, and first upgrades one of another release.
func Write(ctx context.Context, o Options) (*DB, error) { return write(ctx, o, false, false) }

// Create is Write, and makes the warehouse if there is none.
func Create(ctx context.Context, o Options) (*DB, error) { return write(ctx, o, true, false) }

// Upgrade is Write, and makes the views and rollups again even if they look current.
func Upgrade(ctx context.Context, o Options) (*DB, error) { return write(ctx, o, false, true) }

func write(ctx context.Context, o Options, mayCreate, mustUpgrade bool) (db *DB, err error) {
	path, unlock, err := o.hold(ctx, mayCreate)
	if err != nil {
		return nil, err
	}
	isNew := !exists(path)
	db, err = openToWrite(ctx, o, path, func(db *DB) error {
		if !isNew {
			return db.attachForWriting(ctx, path, mustUpgrade)
		}
		if err := build(ctx, o, path, func(*DB) error { return nil }); err != nil {
			return err
		}
		return o.whileBusy(ctx, func() error { return db.attach(ctx, path, writable) })
	})
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	if db.cleanups = append([]func() error{unlock}, db.cleanups...); isNew {
		db.created = path
	}
	return db, nil
}

// Build has fill make a new warehouse aside, and gives it its name only when it is whole.
func Build(ctx context.Context, o Options, fill func(*DB) error) error {
	path, unlock, err := o.hold(ctx, true)
	if err != nil {
		return err
	}
	return errors.Join(build(ctx, o, path, fill), unlock())
}

// discardIfNew removes a warehouse that this connection created, if it holds no signed file.
func (db *DB) discardIfNew(ctx context.Context) error {
	if db.created == "" {
		return nil
	}
	isEmpty, err := One[bool](ctx, db, "SELECT NOT EXISTS (FROM store.documents) AND NOT EXISTS (FROM store.kept)")
	if err != nil || !isEmpty {
		return err
	}
	return os.Remove(db.created)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// locate gives the file's real path, so that its lock and its copy land beside it.
func locate(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return absolute, fmt.Errorf("%w at %s: make one with `almanac observe`, `daily` or `demo`, or name yours with --db", ErrNoWarehouse, path)
	}
	return real, err
}

// SetAsOf makes the views show what the runs up to then knew. The zero time undoes it.
func (db *DB) SetAsOf(ctx context.Context, asOf time.Time) error {
	return db.Exec(ctx, "SET VARIABLE as_of = ?::TIMESTAMPTZ", Null(asOf))
}
