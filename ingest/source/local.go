package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// local is the path of a folder, a file or an archive.
type local string

func (l local) Fetch(_ context.Context, r Request) (Found, error) {
	f := File{Name: string(l), Path: string(l), IsPublic: r.ShowSubjects}
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Found{}, fmt.Errorf("%s does not exist: a source is a folder, a file, a .zip or .tar.gz, an https:// site or hf://datasets/OWNER/NAME", l)
	case err != nil:
		return Found{}, err
	case info.IsDir():
		return findIn(f)
	case archiveName.MatchString(f.Path):
		return findInArchive(f, r.Scratch)
	}
	return findAround(f)
}

// findIn searches a folder.
func findIn(folder File) (Found, error) {
	files, err := filesAt(folder, nil)
	if err != nil {
		return Found{}, err
	}
	return find(files)
}

// filesAt lists a file, or all under a folder. Links are followed, as the Hub's cache is made of them, but not in circles.
func filesAt(f File, parents []fs.FileInfo) (files []File, err error) {
	info, err := os.Stat(f.Path)
	if err == nil && info.Mode().IsRegular() {
		return []File{f}, nil
	}
	isFolder := err == nil && info.IsDir()
	if !isFolder || slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return nil, nil
	}
	entries, err := os.ReadDir(f.Path)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		child := File{Name: strings.TrimSuffix(f.Name, "/") + "/" + entry.Name(), Path: filepath.Join(f.Path, entry.Name()), IsPublic: f.IsPublic}
		more, err := filesAt(child, append(parents, info))
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

// findAround takes one file, with its family.
func findAround(f File) (Found, error) {
	dir, base := filepath.Split(f.Path)
	var files []File
	for _, name := range familyOf(base) {
		if info, err := os.Stat(dir + name); err == nil && info.Mode().IsRegular() {
			files = append(files, File{Name: dir + name, Path: dir + name, IsPublic: f.IsPublic})
		}
	}
	found, err := find(files)
	if len(found.Documents)+len(found.Loose) == 0 {
		found.Loose = []File{f} // it may be a single capsule
	}
	return found, err
}
