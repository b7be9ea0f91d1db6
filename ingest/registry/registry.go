// Package registry reads saved pages of the MCP registry's server list, and
// counts the servers that kept their version from one snapshot to another.
package registry

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// File is a file that was read, with the SHA-256 of its bytes as saved.
type File struct {
	Path, SHA256 string
}

// Snapshot is the registry at one time.
type Snapshot struct {
	Path     string
	Versions map[string]string // by server name
	Files    []File            // in the order of their names
}

// Comparison counts the servers in both snapshots, and those whose version stayed.
type Comparison struct {
	InBoth, Stayed     int
	OldFiles, NewFiles []File
}

// Read reads a file of one or more pages, or every JSON file under a folder.
func Read(name string) (Snapshot, error) {
	paths, err := pageFiles(name)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Path: name, Versions: map[string]string{}}
	byServer := map[string][]listing{}
	for _, file := range paths {
		listings, digest, err := readFile(file)
		if err != nil {
			return Snapshot{}, fmt.Errorf("%s: %w", file, err)
		}
		snapshot.Files = append(snapshot.Files, File{file, digest})
		for _, l := range listings {
			byServer[l.name] = append(byServer[l.name], l)
		}
	}
	for _, server := range slices.Sorted(maps.Keys(byServer)) {
		if snapshot.Versions[server], err = currentVersion(byServer[server]); err != nil {
			return Snapshot{}, err
		}
	}
	return snapshot, nil
}

// Compare counts what stayed. Versions are compared exactly.
func Compare(older, newer Snapshot) (Comparison, error) {
	c := Comparison{OldFiles: older.Files, NewFiles: newer.Files}
	for server, was := range older.Versions {
		if is, ok := newer.Versions[server]; ok {
			c.InBoth++
			if is == was {
				c.Stayed++
			}
		}
	}
	if c.InBoth == 0 {
		return Comparison{}, fmt.Errorf("%s (%d servers) and %s (%d servers) have no server in common; want two snapshots of the same registry",
			older.Path, len(older.Versions), newer.Path, len(newer.Versions))
	}
	return c, nil
}

// currentVersion settles on the only version listed, or the only one marked latest.
func currentVersion(listings []listing) (string, error) {
	latest := slices.DeleteFunc(slices.Clone(listings), func(l listing) bool { return !l.isLatest })
	if len(latest) > 0 {
		listings = latest
	}
	first := listings[0]
	for _, other := range listings {
		if other.version != first.version {
			return "", fmt.Errorf("server %q has version %q in %s and %q in %s, and isLatest does not settle it; want pages saved in one pass with version=latest",
				first.name, first.version, first.file, other.version, other.file)
		}
	}
	return first.version, nil
}

func pageFiles(name string) ([]string, error) {
	info, err := os.Stat(name)
	if err != nil || !info.IsDir() {
		return []string{name}, err
	}
	var paths []string
	err = fs.WalkDir(os.DirFS(name), ".", func(file string, entry fs.DirEntry, err error) error {
		hidden := file != "." && strings.HasPrefix(path.Base(file), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && isJSONName(file):
			paths = append(paths, filepath.Join(name, file))
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s: found no pages; want files ending in .json, .jsonl or .ndjson, with or without .gz", name)
	}
	return paths, err
}

func isJSONName(name string) bool {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return extension == ".json" || extension == ".jsonl" || extension == ".ndjson"
}
