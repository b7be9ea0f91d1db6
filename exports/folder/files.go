package folder

import (
	"os"
	"slices"
	"strings"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// Store is where a Writer's files go: an export's folder, or a backup. Its methods are safe for concurrent use.
type Store interface {
	// StagingPath is where a new file is written first.
	StagingPath(path string) string
	// Holds reports whether a file of the previous manifest is still there. It need not read it.
	Holds(file manifest.File) bool
	// Put takes the file at its StagingPath. Nobody relies on it before a manifest lists it.
	Put(file manifest.File) error
}

// Keep lists files of the previous manifest again, if there are any and the store holds them all.
func (w *Writer) Keep(files ...manifest.File) bool {
	if len(files) == 0 || slices.ContainsFunc(files, func(file manifest.File) bool { return !w.Holds(file) }) {
		return false
	}
	w.list(files...)
	return true
}

// keepSame is Keep, if the previous manifest has these paths with these hashes.
func (w *Writer) keepSame(files ...manifest.File) bool {
	listed := make([]manifest.File, len(files))
	for i, file := range files {
		if listed[i], _ = w.Previous.Find(file.Path); listed[i].SHA256 != file.SHA256 {
			return false
		}
	}
	return w.Keep(listed...)
}

// Write adds a file from memory.
func (w *Writer) Write(path string, data []byte) error {
	file := manifest.File{Path: path, SHA256: wire.Sum(data)}
	if w.keepSame(file) {
		return nil
	}
	if err := os.WriteFile(w.StagingPath(path), data, 0o644); err != nil {
		return err
	}
	return w.Add(file)
}

// Add takes a file that was written at its StagingPath, and fills in its size, and its hash unless that is known.
func (w *Writer) Add(file manifest.File) (err error) {
	staged := w.StagingPath(file.Path)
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
	w.list(file)
	return w.Put(file)
}

func (w *Writer) list(files ...manifest.File) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.files = append(w.files, files...)
}

// Listed gives the files so far, by path. It is no copy, so the next call may reorder what this one gave.
func (w *Writer) Listed() []manifest.File {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	slices.SortFunc(w.files, func(a, b manifest.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Clip(w.files)
}
