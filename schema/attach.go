package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// Older clients read storage v1.4.0. Small row groups bound both the memory
// that bodies take while they are compressed, and what a day's checkpoint rewrites.
const writable = "STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE 16384"

// Small blocks waste less of the file, and a query for a few rows reads less of it.
const newFile = writable + ", BLOCK_SIZE 65536"

func (db *DB) attachForWriting(ctx context.Context, path string) error {
	err := db.Exec(ctx, "SET GLOBAL preserve_insertion_order = false; SET GLOBAL write_buffer_row_group_count = 1; SET GLOBAL temp_directory = "+Literal(path+".tmp"))
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := db.createFile(ctx, path); err != nil {
			return fmt.Errorf("creating %s: %w", path, err)
		}
		db.created = path
	}
	started := time.Now()
	err = db.Options.whileBusy(ctx, func() error {
		// Look first: merely opening a newer file for writing could change it.
		if err := cmp.Or(db.attachChecked(ctx, path), db.detach(ctx)); err != nil {
			return err
		}
		err := db.attach(ctx, path, writable)
		if isBusy(err) && time.Since(started) >= min(readerPatience, db.Options.Wait) {
			return cmp.Or(leaveReadersBehind(path), db.attach(ctx, path, writable))
		}
		return err
	})
	if err != nil {
		return err
	}
	return db.install(ctx)
}

// createFile builds the tables under another name, so that a kill leaves no half-made warehouse.
func (db *DB) createFile(ctx context.Context, path string) error {
	draft := path + ".new"
	for _, stale := range []string{draft, draft + ".wal", path + ".wal"} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := db.attach(ctx, draft, newFile); err != nil {
		return err
	}
	err := db.Transact(ctx, func() error {
		if err := db.createTables(ctx); err != nil {
			return err
		}
		return db.installCatalog(ctx)
	})
	if err != nil {
		return err
	}
	if err := db.detach(ctx); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func (db *DB) attach(ctx context.Context, path, options string) error {
	err := db.Exec(ctx, fmt.Sprintf("ATTACH %s AS %s (TYPE duckdb, %s); USE %[2]s", Literal(path), catalogName, options))
	db.view = "USE " + catalogName
	return err
}

func (db *DB) detach(ctx context.Context) error {
	db.view = ""
	return db.Exec(ctx, "USE memory; DETACH DATABASE IF EXISTS "+catalogName)
}

func (db *DB) attachChecked(ctx context.Context, path string) error {
	if err := db.attach(ctx, path, "READ_ONLY"); err != nil {
		return err
	}
	version, err := One[int](ctx, db, "SELECT version FROM store.format")
	switch {
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("%s is a DuckDB file but not an Almanac warehouse; name another with --db", db.Options.Path)
	case version > FormatVersion:
		return fmt.Errorf("%s was written by a newer Almanac: found format version %d, wanted %d; upgrade to open it", db.Options.Path, version, FormatVersion)
	}
	return err
}
