// Package manifest is manifest.json: the list of an export's or a backup's
// files, and all that is needed besides its archive to make the same runs again.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"database/sql/driver"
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

	"github.com/go-json-experiment/json"

	"almanac/internal/wire"
)

// Name is the manifest's file name, and FormatVersion the layout of an export.
const (
	Name          = "manifest.json"
	FormatVersion = 2
)

// The two things that a manifest can describe.
const (
	Export = "almanac-export"
	Backup = "almanac-backup"
)

// Manifest describes one export or backup. Nothing in it depends on when it was written.
type Manifest struct {
	Format        string `json:"format"`
	FormatVersion int    `json:"format_version"`
	Publisher     string `json:"publisher"`
	IsSynthetic   bool   `json:"is_synthetic"`
	// IsObserved is set for a history that `observe` made from its owner's tables.
	IsObserved bool    `json:"is_observed,omitzero"`
	Dataset    Dataset `json:"dataset,omitzero"`

	Runs                []Run           `json:"runs"`
	Definitions         []Definition    `json:"definitions"`
	OriginalDefinitions []Definition    `json:"original_definitions,omitzero"`
	DefinitionSets      []DefinitionSet `json:"definition_sets"`
	StandIns            []StandIn       `json:"stand_ins"`
	Errata              []Erratum       `json:"errata"`
	Supersedes          []Supersession  `json:"supersedes"`
	// The signed files that the warehouse holds and the archive does not.
	WithheldBatches []string `json:"withheld_batches"`
	WithheldIndexes []string `json:"withheld_indexes"`
	// An export also lists the batches that no run has, and those that its newest index repeats.
	WaitingBatches []string `json:"waiting_batches,omitzero"`
	MissingBatches []string `json:"missing_batches,omitzero"`
	RefusedBatches []string `json:"refused_batches,omitzero"`
	CarriedBatches []string `json:"carried_batches,omitzero"`
	// MadeBy is the release that made an export's pages and figures.
	MadeBy string `json:"made_by,omitzero"`

	Files []File `json:"files"`
}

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

// LatestPath is where an export holds the figures of its site.
const LatestPath = "api/latest.json"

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

// StandIn is a comparison of two snapshots of the MCP registry.
type StandIn struct {
	ID         int       `json:"stand_in_id"`
	AsOf       time.Time `json:"as_of"`
	InBoth     int       `json:"n"`
	Stayed     int       `json:"s"`
	OldSHA256  []string  `json:"old_sha256"`
	NewSHA256  []string  `json:"new_sha256"`
	RecordedAt time.Time `json:"recorded_at"`
}

// Row is the stand-in as the warehouse holds it.
func (s StandIn) Row() []driver.Value {
	return []driver.Value{s.ID, s.AsOf, s.InBoth, s.Stayed, s.OldSHA256, s.NewSHA256, s.RecordedAt}
}

// Erratum is a fault of ours in frozen rows, which are never rewritten.
type Erratum struct {
	Audit          string    `json:"audit"`
	RunID          int       `json:"run_id"`
	Rows           int       `json:"n_rows"`
	Example        string    `json:"example"`
	Note           string    `json:"note"`
	AcknowledgedAt time.Time `json:"acknowledged_at"`
}

// Row is the erratum as the warehouse holds it.
func (e Erratum) Row() []driver.Value {
	return []driver.Value{e.Audit, e.RunID, e.Rows, e.Example, e.Note, e.AcknowledgedAt}
}

// Supersession records that another history stood here before.
type Supersession struct {
	Commitment   string    `json:"commitment"`
	Runs         int       `json:"n_runs"`
	SupersededAt time.Time `json:"superseded_at"`
}

// Row is the supersession as the warehouse holds it.
func (s Supersession) Row() []driver.Value {
	return []driver.Value{s.Commitment, s.Runs, s.SupersededAt}
}

// ErrForeign is some other program's manifest.json.
var ErrForeign = errors.New("is not the manifest of an Almanac export or backup")

// Parse reads a manifest that may be a stranger's.
func Parse(name string, data []byte) (*Manifest, error) {
	m := Manifest{Files: make([]File, 0, bytes.Count(data, []byte(`"sha256": "`)))}
	err := json.Unmarshal(data, &m)
	isSealed, broken := bytes.Contains(data, []byte(sealKey)), CheckSeal(name, data)
	switch {
	case m.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("%s was written by a newer Almanac: found format version %d, wanted %d", name, m.FormatVersion, FormatVersion)
	case isSealed && broken != nil:
		return nil, broken
	case m.Format != Export && m.Format != Backup:
		return nil, fmt.Errorf("%s %w", name, ErrForeign)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	case broken != nil && m.FormatVersion != 1: // format 1 had no seal
		return nil, broken
	}
	slices.SortFunc(m.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	for i, f := range m.Files {
		if !fs.ValidPath(f.Path) || strings.HasPrefix(f.Path, ".") {
			return nil, fmt.Errorf("%s: found the path %q, wanted one inside the folder", name, f.Path)
		}
		if i > 0 && f.Path == m.Files[i-1].Path {
			return nil, fmt.Errorf("%s: found the path %q twice, wanted each once", name, f.Path)
		}
	}
	return &m, nil
}

// Bytes is the manifest as its file holds it, with its own hash.
func (m *Manifest) Bytes() ([]byte, error) {
	const perRun, perFile = 1200, 256 // a little more than is usual
	return seal(m, perRun*len(m.Runs)+perFile*len(m.Files))
}

// Read reads the manifest in a folder.
func Read(dir string) (*Manifest, error) {
	name := filepath.Join(dir, Name)
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// IsIn reports whether a folder is an export or a backup, be its manifest whole or not.
func IsIn(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, Name)) // without the file it is neither
	return bytes.Contains(data, []byte(Export)) || bytes.Contains(data, []byte(Backup)) || bytes.Contains(data, []byte(sealKey))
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

// Commitment is the last run's, which covers them all; it is empty without runs.
func (m *Manifest) Commitment() string {
	if len(m.Runs) == 0 {
		return ""
	}
	return m.Runs[len(m.Runs)-1].Commitment
}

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

// SharedRuns counts the runs with which two histories begin alike.
func (m *Manifest) SharedRuns(other *Manifest) (n int) {
	for n < min(len(m.Runs), len(other.Runs)) && m.Runs[n].Commitment == other.Runs[n].Commitment {
		n++
	}
	return n
}
