// Package manifest is manifest.json: the list of an export's or a backup's
// files, and all that is needed besides its archive to make the same runs again.
package manifest

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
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
	// Room for all files at once spares copying them as the list grows.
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

// Commitment is the last run's, which covers them all; it is empty without runs.
func (m *Manifest) Commitment() string {
	if len(m.Runs) == 0 {
		return ""
	}
	return m.Runs[len(m.Runs)-1].Commitment
}

// SharedRuns counts the runs with which two histories begin alike.
func (m *Manifest) SharedRuns(other *Manifest) (n int) {
	for n < min(len(m.Runs), len(other.Runs)) && m.Runs[n].Commitment == other.Runs[n].Commitment {
		n++
	}
	return n
}
