package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

const (
	// stagingName is the folder in which new files wait.
	stagingName = ".staging"
	// movingName marks a commit that began and did not end.
	movingName = "moving"
	// SyncsAtOnce lets the file system join the syncs of many small files.
	SyncsAtOnce = 64
)

// folder is the one way in which files reach an export. They are
// written aside and synced, and only once all are there are they renamed into
// place, the manifest last. Its methods are safe for concurrent use.
type folder struct {
	dir      string
	previous *manifest.Manifest
	// writtenAt is the previous manifest's time: a file changed after it is not trusted unread.
	writtenAt time.Time
	isOurs    bool

	mutex  sync.Mutex
	staged []string
	// syncing waits for the disk while the writers go on.
	syncing errgroup.Group
}

func openFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, previous: &manifest.Manifest{Format: manifest.Export}}
	f.syncing.SetLimit(SyncsAtOnce)
	info, err := os.Stat(filepath.Join(dir, manifest.Name))
	if err == nil {
		f.writtenAt = info.ModTime()
		f.previous, err = ReadExport(dir)
	}
	if _, isDamaged := errors.AsType[*wire.Fault](err); isDamaged {
		return nil, fmt.Errorf("%w; move the folder away, and export again", err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_, err = os.Stat(f.StagingPath(movingName))
	f.isOurs = !f.writtenAt.IsZero() || err == nil
	// What a kill left is of no use, except for the mark that files were being moved.
	entries, _ := os.ReadDir(f.StagingPath(""))
	for _, entry := range entries {
		if entry.Name() != movingName {
			if err := os.RemoveAll(f.StagingPath(entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	return f, os.MkdirAll(f.StagingPath(""), 0o755)
}

// StagingPath is flat, so that no glob over the export finds a staged file.
func (f *folder) StagingPath(path string) string {
	if path != "" && path != movingName {
		path = wire.Sum([]byte(path)).String()
	}
	return filepath.Join(f.dir, stagingName, path)
}

// Holds trusts a file unread only if it is older than the manifest.
func (f *folder) Holds(file manifest.File) bool {
	info, err := os.Stat(filepath.Join(f.dir, file.Path))
	return err == nil && info.Size() == file.Size && (info.ModTime().Before(f.writtenAt) || file.Check(f.dir) == nil)
}

// Put leaves the file to be moved by the commit, unless the same is in place.
func (f *folder) Put(file manifest.File) error {
	if old, _ := f.previous.Find(file.Path); old.SHA256 == file.SHA256 && old.Check(f.dir) == nil {
		return nil
	}
	f.syncing.Go(func() error { return Sync(f.StagingPath(file.Path)) })
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.staged = append(f.staged, file.Path)
	return nil
}

// Sync waits until a file's bytes, or a folder's names, are on the disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// commit puts the staged files and the manifest in place, and gives how many files it wrote.
//
// New files go first, unseen by the old manifest. No system call replaces several
// files at once, so a kill among the last few steps can leave a page newer than
// the manifest, or a dropped file gone; each file is whole even then, and the next export mends the list.
func (f *folder) commit(m *manifest.Manifest) (written int, err error) {
	if err := f.syncing.Wait(); err != nil {
		return 0, err
	}
	document, err := m.Bytes()
	if err != nil {
		return 0, err
	}
	if len(f.staged) == 0 {
		if old, _ := os.ReadFile(filepath.Join(f.dir, manifest.Name)); bytes.Equal(old, document) {
			return 0, os.RemoveAll(f.StagingPath(""))
		}
	}
	var fresh, replacing []string
	for _, path := range f.staged {
		_, err := os.Lstat(filepath.Join(f.dir, path))
		switch isNew := errors.Is(err, fs.ErrNotExist); {
		case !isNew && !f.isOurs:
			return 0, fmt.Errorf("%s exists, and no export wrote it; use an empty folder", filepath.Join(f.dir, path))
		case isNew && !IsDerived(path):
			fresh = append(fresh, path)
		default:
			replacing = append(replacing, path)
		}
	}
	if err := os.WriteFile(f.StagingPath(manifest.Name), document, 0o644); err != nil {
		return 0, err
	}
	if err := os.WriteFile(f.StagingPath(movingName), nil, 0o644); err != nil {
		return 0, err
	}
	if err := Sync(f.StagingPath(manifest.Name)); err != nil {
		return 0, err
	}
	if err := f.move(fresh); err != nil {
		return 0, err
	}
	if err := f.removeUnlisted(m); err != nil {
		return 0, err
	}
	if err := f.move(append(replacing, manifest.Name)); err != nil {
		return 0, err
	}
	return len(f.staged) + 1, os.RemoveAll(f.StagingPath(""))
}

// removeUnlisted must come before the old manifest goes, since nothing else tells those files from the owner's.
func (f *folder) removeUnlisted(m *manifest.Manifest) error {
	for _, old := range f.previous.Files {
		if _, stays := m.Find(old.Path); !stays {
			if err := os.Remove(filepath.Join(f.dir, old.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// IsDerived reports whether a file describes the others, and so must follow them.
func IsDerived(path string) bool { return !strings.Contains(path, "/") || path == manifest.LatestPath }

// move renames files into place, back to back, and then syncs their folders, and those above, which may have gained one.
func (f *folder) move(paths []string) error {
	folders := map[string]bool{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if folders[dir] {
			continue
		}
		if err := os.MkdirAll(filepath.Join(f.dir, dir), 0o755); err != nil {
			return err
		}
		for ; !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, path := range paths {
		if err := os.Rename(f.StagingPath(path), filepath.Join(f.dir, path)); err != nil {
			return err
		}
	}
	for dir := range folders {
		f.syncing.Go(func() error { return Sync(filepath.Join(f.dir, dir)) })
	}
	return f.syncing.Wait()
}

// abandon drops the staged files of a write that failed before its commit began.
func (f *folder) abandon() {
	_ = f.syncing.Wait() // the write has failed already, or commit has waited
	if _, err := os.Stat(f.StagingPath(movingName)); err != nil {
		_ = os.RemoveAll(f.StagingPath("")) // the next write clears it otherwise
	}
}
