package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// Tree is a temporary folder of links to the sound files that a restore needs, each under the path that its manifest gives.
type Tree struct {
	Dir string
	// Manifest lists just those files.
	Manifest *manifest.Manifest
	// State is empty for an export, and for a backup of format 1.
	State string
	// Faults are the damaged files that were met, and Lost the entries that cannot be had for them.
	Faults []*wire.Fault
	Lost   []manifest.File
	// Others are the states that hold what this one lacks.
	Others []Listed
	mode   fs.FileMode
}

// IsRestored reports whether a restore needs a file. The others of an export are derived.
func IsRestored(path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return folder == "archive" || folder == "tables" || folder == "kept"
}

// Checkout checks and lays out a state of a backup, by default the latest, or else the files of an export.
func Checkout(ctx context.Context, waiting schema.Options, dir, state string) (t *Tree, err error) {
	t = &Tree{mode: fs.ModePerm}
	if t.Dir, err = os.MkdirTemp("", "almanac-restore-"); err != nil {
		return nil, err
	}
	if IsIn(dir) || state != "" {
		err = t.linkState(ctx, waiting, dir, state)
	} else {
		err = t.linkFolder(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Close removes the links.
func (t *Tree) Close() error { return os.RemoveAll(t.Dir) }

// Restrict makes a restored warehouse no more readable than the one that was backed up.
func (t *Tree) Restrict(ctx context.Context, db *schema.DB) error {
	warehouse, err := schema.One[string](ctx, db, "SELECT path FROM duckdb_databases() WHERE database_name = current_database()")
	if err != nil {
		return err
	}
	info, err := os.Stat(warehouse)
	if err != nil || info.Mode().Perm()&^(t.mode|privateFile) == 0 {
		return err
	}
	return os.Chmod(warehouse, info.Mode()&(t.mode|privateFile))
}

func (t *Tree) linkFolder(ctx context.Context, dir string) (err error) {
	if t.Manifest, err = manifest.Read(dir); err != nil {
		return err
	}
	return t.link(ctx, func(file manifest.File) string {
		if err := file.Check(dir); err != nil {
			t.Faults = append(t.Faults, wire.At(file.Path, 0, err))
			return ""
		}
		return filepath.Join(dir, file.Path)
	})
}

func (t *Tree) linkState(ctx context.Context, waiting schema.Options, dir, name string) (err error) {
	s, err := openExisting(ctx, waiting, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if t.State = cmp.Or(name, s.latestName()); t.State == "" {
		return fmt.Errorf("%s has no state", dir)
	}
	if err := s.requireState(t.State); err != nil {
		return err
	}
	state, m, err := s.load(t.State)
	if err != nil {
		return fmt.Errorf("%w; state %s cannot be read, so choose another from `almanac backup --list` with --state", err, t.State)
	}
	t.Manifest, t.mode = m, state.Mode
	if err := t.link(ctx, func(file manifest.File) string { return s.soundCopy(objectPath(file.SHA256)) }); err != nil {
		return err
	}
	t.Faults = s.faults() // damage to other states is no fault of this one
	t.Others, err = s.others(ctx, waiting, t.State, m, len(t.Lost) == 0)
	return err
}

// link asks find for a sound copy of each file. A signed file is of no use without its record and signature.
func (t *Tree) link(ctx context.Context, find func(manifest.File) string) error {
	files := slices.DeleteFunc(t.Manifest.Files, func(file manifest.File) bool { return !IsRestored(file.Path) })
	found, unsigned := make([]string, len(files)), map[string]bool{}
	for i, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if found[i] = find(file); found[i] == "" && file.IsSigned() && path.Ext(file.Path) == ".json" {
			unsigned[path.Dir(file.Path)] = true
		}
	}
	t.Manifest.Files = nil
	for i, file := range files {
		if found[i] == "" || unsigned[path.Dir(file.Path)] {
			t.Lost = append(t.Lost, file)
			continue
		}
		target, err := filepath.Abs(found[i])
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(t.Dir, path.Dir(file.Path)), privateFolder); err != nil {
			return err
		}
		if err := os.Symlink(target, filepath.Join(t.Dir, file.Path)); err != nil {
			return err
		}
		t.Manifest.Files = append(t.Manifest.Files, file)
	}
	return nil
}
