package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"almanac/internal/wire"
)

// File is one file, by its path with forward slashes.
type File struct {
	Path   string    `json:"path"`
	Size   int64     `json:"size"`
	SHA256 wire.Hash `json:"sha256"`
	Rows   int64     `json:"rows,omitzero"`
	// Inputs is a hash of what a derived file was made from. While it holds, the
	// file is not written again, even by an engine that would give other bytes.
	Inputs string `json:"inputs,omitzero"`
	// Table and Types let a backup's Parquet file become the table that it was.
	Table string   `json:"table,omitzero"`
	Types []string `json:"types,omitzero"`
	// Layout is a hash of where the warehouse stored these rows. While it holds, a backup need not read them.
	Layout string `json:"layout,omitzero"`
}

// Where an export holds the figures of its site, and the dataset card.
const (
	LatestPath = "api/latest.json"
	CardPath   = "README.md"
)

// TablePath is where an export holds a table's rows of one date, given as YYYY-MM-DD.
func TablePath(table, date string) string {
	return fmt.Sprintf("data/%s/%s/%s/%s.parquet", table, date[:4], date[5:7], date)
}

// DayOf gives the date of a table's file, or of one of a day's JSON files. It is empty for any other path.
func DayOf(path string) string {
	var date string
	if rest, isJSON := strings.CutPrefix(path, "api/days/"); isJSON {
		date = rest[:max(0, strings.IndexByte(rest, '/'))]
	} else if rest, isTable := strings.CutSuffix(path, ".parquet"); isTable && strings.HasPrefix(path, "data/") {
		date = rest[strings.LastIndexByte(rest, '/')+1:]
	}
	if len(date) != len(time.DateOnly) || date[4] != '-' || date[7] != '-' {
		return ""
	}
	return date
}

// Find gives the entry of a path.
func (m *Manifest) Find(path string) (File, bool) {
	if i := m.placeOf(path); i < len(m.Files) && m.Files[i].Path == path {
		return m.Files[i], true
	}
	return File{}, false
}

// Under gives the files whose paths start with prefix. They are the manifest's own, not a copy.
func (m *Manifest) Under(prefix string) []File {
	rest := m.Files[m.placeOf(prefix):]
	return slices.Clip(rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Path, prefix) })])
}

// placeOf counts the files that sort before a path.
func (m *Manifest) placeOf(path string) int {
	return sort.Search(len(m.Files), func(i int) bool { return m.Files[i].Path >= path })
}

// IsSigned reports whether the file is one of the publisher's, in the archive.
func (f File) IsSigned() bool {
	return strings.HasPrefix(f.Path, "archive/batches/") || strings.HasPrefix(f.Path, "archive/indexes/")
}

// HasSignedFiles reports whether the archive holds any of the publisher's files.
func (m *Manifest) HasSignedFiles() bool { return slices.ContainsFunc(m.Files, File.IsSigned) }

// Check requires that the file in dir is the one listed.
func (f File) Check(dir string) error {
	found, err := HashFile(filepath.Join(dir, f.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &wire.Fault{File: f.Path, Cause: "the manifest lists it, but it is missing"}
	case err == nil && found != f.SHA256:
		return wire.At(f.Path, 0, wire.Mismatch("not the file that the manifest lists", found, f.SHA256))
	}
	return err
}

// HashFile reads a file to its end.
func HashFile(path string) (wire.Hash, error) {
	file, err := os.Open(path)
	if err != nil {
		return wire.Hash{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return wire.Hash(hash.Sum(nil)), err
}
