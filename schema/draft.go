package schema

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// aside is the one way in which a file comes to be the warehouse: write makes it under another
// name, and it is renamed once whole. So a kill leaves what was there. The caller holds the lock.
func aside(path string, write func(draft string) error) (err error) {
	dir := path + ".draft"
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	draft := filepath.Join(dir, "draft.duckdb")
	if err := write(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// build makes a new warehouse at path, which fill may fill first.
func build(ctx context.Context, o Options, path string, fill func(*DB) error) error {
	return aside(path, func(draft string) error {
		afresh := func(ctx context.Context, o Options) (*DB, error) {
			if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(draft+".wal")); err != nil {
				return nil, err
			}
			return openPrivate(ctx, o, draft)
		}
		_, err := With(ctx, afresh, o, func(db *DB) (bool, error) {
			if err := db.Transact(ctx, func() error { return db.createTables(ctx) }); err != nil {
				return false, fmt.Errorf("creating %s: %w", path, err)
			}
			if err := db.installCatalog(ctx); err != nil {
				return false, fmt.Errorf("creating %s: %w", path, err)
			}
			return true, fill(db)
		})
		if err != nil {
			return err
		}
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s was created meanwhile, and is never overwritten", path)
		}
		// The log of a warehouse that was deleted must not be replayed into this one.
		return os.RemoveAll(path + ".wal")
	})
}

// replaceWithCopy puts a copy of the file in its place, once prepare has changed
// it. Readers of the file keep the old one, and the copy can be written at once.
func replaceWithCopy(path string, prepare func(copied string) error) error {
	original, err := os.Open(path)
	if err != nil {
		return err
	}
	defer original.Close()
	// A read lock of the engine's own sort fails if there is a writer, and keeps one from starting.
	if syscall.FcntlFlock(original.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK}) != nil {
		return busyError{"another writer"}
	}
	info, err := original.Stat()
	if err != nil {
		return err
	}
	return aside(path, func(copied string) error {
		if err := copyTo(copied, original); err != nil {
			return fmt.Errorf("copying %s: %w", path, err)
		}
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && os.Chown(copied, int(owner.Uid), int(owner.Gid)) != nil {
			return errOtherOwner
		}
		if err := os.Chmod(copied, info.Mode()); err != nil {
			return err
		}
		return prepare(copied)
	})
}

var errOtherOwner = errors.New("a copy would have another owner or group than the file; run this as its owner")

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return copyTo(to, source)
}

func copyTo(path string, source *os.File) error {
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil {
		err = target.Sync()
	}
	return errors.Join(err, target.Close())
}
