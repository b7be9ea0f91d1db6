package schema

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"almanac/sql"
)

// The folder migrations/N holds the statements that take the tables of format N-1 to format N.
//
//go:embed migrations
var migrations embed.FS

// FormatVersion is the layout of the tables. A file with a higher one is refused untouched.
var FormatVersion = func() int {
	folders, _ := migrations.ReadDir("migrations") // it is embedded
	return 1 + len(folders)
}()

// Finisher completes an upgrade with what only the runner can do. It fills the rollups,
// and if mustVerify is set it requires that every frozen row is derived again as it stands.
type Finisher func(ctx context.Context, db *DB, mustVerify bool) error

// format says how far a file is from this release.
type format struct {
	Version int
	Catalog string
	Rollups int
}

func (f format) isCurrent() bool {
	return f.Version == FormatVersion && f.Catalog == sql.Digest() && f.Rollups >= strings.Count(sql.RollupTables(), "CREATE TABLE")
}

// upgrade brings a copy of the file at path up to this release, and only then puts it in the file's place.
func upgrade(ctx context.Context, o Options, path string, from format) error {
	if from.Version == FormatVersion {
		o.notice("Making this release's views and rollups in " + o.Path)
		return replaceWithCopy(path, func(copied string) error { return bringUp(ctx, o, copied, from, false) })
	}
	o.notice(fmt.Sprintf("Upgrading %s from format %d to %d, on a copy", o.Path, from.Version, FormatVersion))
	kept := fmt.Sprintf("%s.format%d", path, from.Version)
	err := replaceWithCopy(path, func(copied string) error {
		if err := bringUp(ctx, o, copied, from, true); err != nil {
			return err
		}
		return keepAs(path, &kept)
	})
	if err != nil {
		return fmt.Errorf("%s was not upgraded, and is as it was: %w", o.Path, err)
	}
	o.notice("Upgraded and verified. The old file is " + kept + "; delete it once you need no way back")
	return nil
}

// keepAs gives the file a second name. One that holds another file is passed over, for it may be the only copy of that.
func keepAs(path string, name *string) error {
	original, err := os.Stat(path)
	if err != nil {
		return err
	}
	for stem, n := *name, 2; ; *name, n = fmt.Sprint(stem, "-", n), n+1 {
		switch other, err := os.Stat(*name); {
		case errors.Is(err, fs.ErrNotExist):
			if os.Link(path, *name) == nil {
				return nil
			}
			return copyFile(path, *name) // not every file system has links
		case err != nil || os.SameFile(original, other):
			return err
		}
	}
}

// readUpgraded opens an upgraded copy of the file at path, which lasts as long as the connection.
func (db *DB) readUpgraded(ctx context.Context, path string, from format) error {
	db.Options.notice(db.Options.Path + " is of another release, so a temporary copy is upgraded and read; `almanac upgrade` does that for good")
	dir, err := os.MkdirTemp("", "almanac-read-")
	if err != nil {
		return err
	}
	db.cleanups = append([]func() error{func() error { return os.RemoveAll(dir) }}, db.cleanups...)
	copied := filepath.Join(dir, "copy.duckdb")
	// The engine's lock keeps writers out until the file is closed once, so the log goes first.
	if err := copyFile(path+".wal", copied+".wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := copyFile(path, copied); err != nil {
		return err
	}
	if err := db.detach(ctx); err != nil {
		return err
	}
	if err := bringUp(ctx, db.Options, copied, from, false); err != nil {
		return err
	}
	return db.attach(ctx, copied, "READ_ONLY")
}

// bringUp upgrades a file that nobody else can see.
func bringUp(ctx context.Context, o Options, path string, from format, mustVerify bool) error {
	open := func(ctx context.Context, o Options) (*DB, error) { return openPrivate(ctx, o, path) }
	_, err := With(ctx, open, o, func(db *DB) (bool, error) {
		if err := db.migrate(ctx); err != nil {
			return false, err
		}
		if err := db.installCatalog(ctx); err != nil {
			return false, err
		}
		if err := o.Finish(ctx, db, mustVerify); err != nil {
			return false, err
		}
		return true, db.Log(ctx, "migration", fmt.Sprintf("from format %d to %d, with this release's definitions, views and rollups", from.Version, FormatVersion), nil)
	})
	return err
}

func (db *DB) migrate(ctx context.Context) error {
	version, err := One[int](ctx, db, "SELECT version FROM store.format")
	if err != nil {
		return err
	}
	// Storing this release's definitions renews every fingerprint, which must not hide an altered text.
	if version > 1 {
		if _, err := db.Definitions(ctx); err != nil {
			return err
		}
	}
	for version++; version <= FormatVersion; version++ {
		if err := db.execFolder(ctx, migrations, fmt.Sprint("migrations/", version)); err != nil {
			return err
		}
	}
	if _, err := db.OriginalDefinitions(ctx); err != nil {
		return err
	}
	return db.Exec(ctx, "UPDATE store.format SET version = ?", FormatVersion)
}

// OriginalDefinitions gives the definitions as format 1 stored them, after checking their fingerprints.
func (db *DB) OriginalDefinitions(ctx context.Context) (sql.Catalog, error) {
	originals, err := Rows[sql.Definition](ctx, db, "SELECT name, role, text, fingerprint FROM store.original_definitions")
	if err != nil {
		return nil, err
	}
	if err := sql.CheckOriginals(originals); err != nil {
		return nil, DefinitionError{err}
	}
	return originals, nil
}

// settleLog moves what a killed job left in the log into the file, which can then be copied and replaced by itself.
func (db *DB) settleLog(ctx context.Context, path string, waitingSince time.Time) error {
	if !exists(path + ".wal") {
		return nil
	}
	if err := db.attachPastReaders(ctx, path, waitingSince); err != nil {
		return err
	}
	if err := db.Exec(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	return db.detach(ctx)
}
