package schema

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Older clients read storage v1.4.0. Small row groups bound both the memory that bodies take while they
// are compressed, and what a day's checkpoint rewrites. Small blocks waste less of the file, and a query for a few rows reads less of it.
const writable = "STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE 16384, BLOCK_SIZE 65536"

// readerPatience is how long a writer gives a reader to finish before working around it.
const readerPatience = time.Second

// openToWrite starts an engine for writing to the file at path, which attach attaches.
func openToWrite(ctx context.Context, o Options, path string, attach func(*DB) error) (*DB, error) {
	db, err := Scratch(ctx, o.Bounded())
	if err != nil {
		return nil, err
	}
	err = db.Exec(ctx, "SET GLOBAL preserve_insertion_order = false; SET GLOBAL write_buffer_row_group_count = 1; SET GLOBAL temp_directory = "+Literal(path+".tmp"))
	if err == nil {
		err = attach(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// Closing would checkpoint too, but would not say that the disk is full.
	db.cleanups = append(db.cleanups, func() error { return db.Exec(context.WithoutCancel(ctx), "CHECKPOINT") })
	return db, nil
}

// openPrivate opens or creates a file that nobody else can see.
func openPrivate(ctx context.Context, o Options, path string) (*DB, error) {
	return openToWrite(ctx, o, path, func(db *DB) error { return db.attach(ctx, path, writable) })
}

// attachForWriting gets past the file's other holders, and upgrades it if it is of another release, or if told to.
func (db *DB) attachForWriting(ctx context.Context, path string, mustUpgrade bool) error {
	started := time.Now()
	return db.Options.whileBusy(ctx, func() error {
		// Look first: merely opening a newer file for writing could change it.
		found, err := db.attachChecked(ctx, path)
		if err = errors.Join(err, db.detach(ctx)); err != nil {
			return err
		}
		if mustUpgrade || !found.isCurrent() {
			if err := db.settleLog(ctx, path, started); err != nil {
				return err
			}
			if err := upgrade(ctx, db.Options, path, found); err != nil {
				return err
			}
			mustUpgrade = false
		}
		return db.attachPastReaders(ctx, path, started)
	})
}

func (db *DB) attachPastReaders(ctx context.Context, path string, waitingSince time.Time) error {
	busy := db.attach(ctx, path, writable)
	if !isBusy(busy) || time.Since(waitingSince) < min(readerPatience, db.Options.Wait) {
		return busy
	}
	switch err := replaceWithCopy(path, func(string) error { return nil }); {
	case errors.Is(err, errOtherOwner):
		return busy // all that is left is to wait
	case err != nil:
		return err
	}
	return db.attach(ctx, path, writable)
}

func (db *DB) attach(ctx context.Context, path, options string) error {
	db.searchPath = catalogName + ".main"
	return db.Exec(ctx, fmt.Sprintf("ATTACH %s AS %s (TYPE duckdb, %s); USE %[2]s", Literal(path), catalogName, options))
}

func (db *DB) detach(ctx context.Context) error {
	db.searchPath = ""
	return db.Exec(ctx, "USE memory; DETACH DATABASE IF EXISTS "+catalogName)
}

func (db *DB) attachChecked(ctx context.Context, path string) (format, error) {
	if err := db.attach(ctx, path, "READ_ONLY"); err != nil {
		return format{}, err
	}
	found, err := One[format](ctx, db, "SELECT version, catalog, (SELECT count(*) FROM duckdb_tables() WHERE schema_name = 'rollup') AS rollups FROM store.format")
	switch {
	case err != nil && ctx.Err() == nil:
		return found, fmt.Errorf("%s is a DuckDB file but not an Almanac warehouse; name another with --db", db.Options.Path)
	case found.Version > FormatVersion:
		return found, fmt.Errorf("%s was written by a newer Almanac: found format version %d, wanted %d; upgrade to open it", db.Options.Path, found.Version, FormatVersion)
	case err == nil && db.Options.Finish == nil && !found.isCurrent():
		return found, fmt.Errorf("%s is of another release; run `almanac upgrade`", db.Options.Path)
	}
	return found, err
}
