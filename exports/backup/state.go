package backup

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// State is the warehouse at one time. Its file is sealed.
type State struct {
	Name       string    `json:"name"`
	WrittenAt  time.Time `json:"written_at"`
	Runs       int       `json:"n_runs"`
	Commitment string    `json:"commitment"`
	Files      int       `json:"n_files"`
	Bytes      int64     `json:"bytes"`
	// Mode is the warehouse's permissions, which a restored one does not exceed.
	Mode fs.FileMode `json:"mode"`
	// Extends names the state before, if this one holds all that that one does.
	Extends string `json:"extends,omitzero"`
	// Root is the top page of the manifest, and Depth the number of levels of pages.
	Root  wire.Hash `json:"root"`
	Depth int       `json:"depth"`
}

func statePath(name string) string { return states + name + ".json" }

func stateNumber(name string) (number int) {
	_, _ = fmt.Sscanf(strings.TrimLeft(name, "0"), "%d", &number) // no name is number 0
	return number
}

// stateNames lists the states, sound or not, oldest first.
func (s *store) stateNames() []string {
	names := map[string]bool{}
	for _, file := range slices.AppendSeq(slices.Collect(maps.Keys(s.held)), maps.Keys(s.damaged)) {
		if name, isState := strings.CutPrefix(strings.TrimPrefix(file, spare), states); isState {
			names[strings.TrimSuffix(name, ".json")] = true
		}
	}
	return slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(stateNumber(a), stateNumber(b)), strings.Compare(a, b))
	})
}

// latestName is empty if there is no state.
func (s *store) latestName() string {
	if names := s.stateNames(); len(names) > 0 {
		return names[len(names)-1]
	}
	return ""
}

func (s *store) requireState(name string) error {
	if !slices.Contains(s.stateNames(), name) {
		return fmt.Errorf("%s has no state %q; `almanac backup --list` names them", s.dir, name)
	}
	return nil
}

func (s *store) state(name string) (state State, err error) {
	data, err := s.read(statePath(name))
	if err == nil {
		err = json.Unmarshal(data, &state)
	}
	state.Name = name
	return state, err
}

// load reads a state and its manifest.
func (s *store) load(name string) (State, *manifest.Manifest, error) {
	state, err := s.state(name)
	if err != nil {
		return state, nil, err
	}
	var document []byte
	if err := s.walk(state.Root, state.Depth, nil, func(page []byte) { document = append(document, page...) }); err != nil {
		return state, nil, err
	}
	m, err := manifest.Parse("the manifest of state "+name, document)
	return state, m, err
}

// latestReadable gives an empty state and manifest if there is none.
func (s *store) latestReadable() (State, *manifest.Manifest) {
	for _, name := range slices.Backward(s.stateNames()) {
		if state, m, err := s.load(name); err == nil {
			return state, m
		}
	}
	return State{}, &manifest.Manifest{Format: manifest.Backup}
}

// putManifest stores a manifest as a tree of pages. The lowest hold its text, and each of the
// others the hashes of some below. States share all pages but the few that a day changes.
func (s *store) putManifest(m *manifest.Manifest, document []byte, mode fs.FileMode) (State, error) {
	state := State{Runs: len(m.Runs), Commitment: m.Commitment(), Files: len(m.Files), Mode: mode}
	for _, file := range m.Files {
		state.Bytes += file.Size
	}
	for isTop := false; !isTop; state.Depth++ {
		pages := paginate(document)
		document, isTop = nil, len(pages) == 1
		for _, page := range pages {
			state.Root = wire.Sum(page)
			s.putTwins(objectPath(state.Root), page)
			document = fmt.Appendf(document, "%s\n", state.Root)
		}
	}
	return state, s.flush()
}

// paginate lets the text itself say where a page ends, so that an insertion moves no later end:
// after one in sixteen of the lines that are long enough to hold a hash.
func paginate(text []byte) (pages [][]byte) {
	const smallest, largest = 1 << 10, twinBytes / 2
	size := 0
	for line := range bytes.Lines(text) {
		size += len(line)
		if size == len(text) || size >= largest || size >= smallest && len(line) > 64 && wire.Sum(line)[0] < 16 {
			pages, text, size = append(pages, text[:size]), text[size:], 0
		}
	}
	return pages
}

// putState adds a state. All that it names must be on the disk.
func (s *store) putState(state State, now time.Time) (name string, err error) {
	state.Name, state.WrittenAt = fmt.Sprintf("%06d-%.8s", stateNumber(s.latestName())+1, state.Root), now.UTC().Truncate(time.Second)
	data, err := manifest.Seal(state)
	if err != nil {
		return "", err
	}
	// One after the other, so that a kill leaves no state that is only a spare.
	for _, name := range []string{statePath(state.Name), twinOf(statePath(state.Name))} {
		s.reserve(name, int64(len(data)))
		if err := s.write(name, data); err != nil {
			return "", err
		}
	}
	return state.Name, s.flush()
}

// walk visits the lowest pages under one, in order. Given seen, it adds each page to it, and passes over those in it.
func (s *store) walk(hash wire.Hash, depth int, seen map[string]bool, visit func(page []byte)) error {
	if seen[objectPath(hash)] {
		return nil
	}
	if seen != nil {
		seen[objectPath(hash)] = true
	}
	page, err := s.read(objectPath(hash))
	if err != nil {
		return err
	}
	if depth <= 1 {
		visit(page)
		return nil
	}
	for line := range strings.FieldsSeq(string(page)) {
		var below wire.Hash
		if err := below.UnmarshalText([]byte(line)); err != nil {
			return wire.At(objectPath(hash), 0, err)
		}
		if err := s.walk(below, depth-1, seen, visit); err != nil {
			return err
		}
	}
	return nil
}

var fileHash = regexp.MustCompile(`(?m)^ *"sha256": "([0-9a-f]{64})"`)

// mark adds the paths of the objects that a state needs. It reads no page twice, however many states share it.
func (s *store) mark(name string, needed map[string]bool) error {
	state, err := s.state(name)
	if err != nil {
		return err
	}
	return s.walk(state.Root, state.Depth, needed, func(page []byte) {
		for _, match := range fileHash.FindAllSubmatch(page, -1) {
			var hash wire.Hash
			_ = hash.UnmarshalText(match[1]) // the pattern takes nothing else
			needed[objectPath(hash)] = true
		}
	})
}
