package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	// syncsAtOnce lets the file system join the syncs of many small files.
	syncsAtOnce = 64
)

// folder is the one way in which files reach an export or a backup. They are
// written aside and synced, and only once all are there are they renamed into
// place, the manifest last. Its methods are safe for concurrent use.
type folder struct {
	dir string
	// Previous is the manifest that stood here, or an empty one.
	Previous *manifest.Manifest
	// writtenAt is the previous manifest's time: a file changed after it is not trusted unread.
	writtenAt time.Time
	isOurs    bool

	mutex  sync.Mutex
	files  []manifest.File
	staged []string
	// syncing waits for the disk while the writers go on.
	syncing errgroup.Group
}

func openFolder(dir, format string) (*folder, error) {
	f := &folder{dir: dir, Previous: &manifest.Manifest{Format: format}}
	f.syncing.SetLimit(syncsAtOnce)
	info, err := os.Stat(filepath.Join(dir, manifest.Name))
	if err == nil {
		f.writtenAt = info.ModTime()
		f.Previous, err = manifest.Read(dir)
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

// isIntact reports whether a file of the previous manifest is still as it was written.
func (f *folder) isIntact(file manifest.File) bool {
	info, err := os.Stat(filepath.Join(f.dir, file.Path))
	return err == nil && info.Size() == file.Size && (info.ModTime().Before(f.writtenAt) || file.Check(f.dir) == nil)
}

// Keep lists files of the previous manifest again, if there are any and all are intact.
func (f *folder) Keep(files ...manifest.File) bool {
	if len(files) == 0 || slices.ContainsFunc(files, func(file manifest.File) bool { return !f.isIntact(file) }) {
		return false
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.files = append(f.files, files...)
	return true
}

// keepSame is Keep, if the previous manifest has these paths with these hashes.
func (f *folder) keepSame(files ...manifest.File) bool {
	listed := make([]manifest.File, len(files))
	for i, file := range files {
		if listed[i], _ = f.Previous.Find(file.Path); listed[i].SHA256 != file.SHA256 {
			return false
		}
	}
	return f.Keep(listed...)
}

// Write adds a file from memory.
func (f *folder) Write(path string, data []byte) error {
	file := manifest.File{Path: path, SHA256: wire.Sum(data)}
	if f.keepSame(file) {
		return nil
	}
	if err := os.WriteFile(f.StagingPath(path), data, 0o644); err != nil {
		return err
	}
	return f.Add(file)
}

// Add takes a file that was written at its StagingPath, and fills in its size, and its hash unless that is known.
func (f *folder) Add(file manifest.File) (err error) {
	staged := f.StagingPath(file.Path)
	if file.SHA256 == (wire.Hash{}) {
		if file.SHA256, err = manifest.HashFile(staged); err != nil {
			return err
		}
	}
	info, err := os.Stat(staged)
	if err != nil {
		return err
	}
	file.Size = info.Size()
	old, _ := f.Previous.Find(file.Path)
	isChanged := old.SHA256 != file.SHA256 || old.Check(f.dir) != nil
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.files = append(f.files, file)
	if isChanged {
		f.staged = append(f.staged, file.Path)
		f.syncing.Go(func() error { return syncFile(staged) })
	}
	return nil
}

// Listed gives the files so far, by path.
func (f *folder) Listed() []manifest.File {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	slices.SortFunc(f.files, func(a, b manifest.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Clone(f.files)
}

func syncFile(path string) error {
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
// files at once, so a kill among the last few renames can leave a page newer than
// the manifest; each file is whole even then, and the next export mends the list.
func (f *folder) commit(m *manifest.Manifest) (written int, err error) {
	if err := f.syncing.Wait(); err != nil {
		return 0, err
	}
	m.Files = f.Listed()
	document, err := m.Bytes()
	if err != nil {
		return 0, err
	}
	if old, _ := os.ReadFile(filepath.Join(f.dir, manifest.Name)); len(f.staged) == 0 && bytes.Equal(old, document) {
		return 0, os.RemoveAll(f.StagingPath(""))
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
	if err := syncFile(f.StagingPath(manifest.Name)); err != nil {
		return 0, err
	}
	for _, paths := range [][]string{fresh, append(replacing, manifest.Name)} {
		if err := f.move(paths); err != nil {
			return 0, err
		}
	}
	for _, old := range f.Previous.Files {
		if _, stays := m.Find(old.Path); !stays {
			if err := os.Remove(filepath.Join(f.dir, old.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return 0, err
			}
		}
	}
	return len(f.staged) + 1, os.RemoveAll(f.StagingPath(""))
}

// IsDerived reports whether a file describes the others, and so must follow them.
func IsDerived(path string) bool { return !strings.Contains(path, "/") || path == manifest.LatestPath }

// move renames files into place, back to back, and then syncs their folders.
func (f *folder) move(paths []string) error {
	folders := map[string]bool{}
	for _, path := range paths {
		dir := filepath.Dir(filepath.Join(f.dir, path))
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		folders[dir] = true
	}
	for _, path := range paths {
		if err := os.Rename(f.StagingPath(path), filepath.Join(f.dir, path)); err != nil {
			return err
		}
	}
	for dir := range folders {
		f.syncing.Go(func() error { return syncFile(dir) })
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
