package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
)

// marker is a backup's manifest.json. It only says what the folder is, so that exports and older releases refuse it.
type marker struct {
	Format        string `json:"format"`
	FormatVersion int    `json:"format_version"`
}

var ourMarker = marker{manifest.Backup, 2}

// IsMarker reports whether a manifest.json is that of a backup with states. In format 1 it listed the files of the only one.
func IsMarker(m *manifest.Manifest) bool { return m.Format == manifest.Backup && m.FormatVersion > 1 }

// IsIn reports whether a folder is a backup with states, even if its marker is damaged.
func IsIn(dir string) bool {
	for _, pattern := range []string{states + "*", spare + states + "*"} {
		if names, _ := fs.Glob(os.DirFS(dir), pattern); slices.ContainsFunc(names, ourPath.MatchString) { // the pattern is valid
			return true
		}
	}
	m, err := manifest.Read(dir)
	return err == nil && IsMarker(m)
}

// openExisting opens a backup with states.
func openExisting(ctx context.Context, waiting schema.Options, dir string) (*store, error) {
	if !IsIn(dir) {
		return nil, fmt.Errorf("found no states in %s; `almanac backup` adds one, and makes a backup of format 1 the first", dir)
	}
	s, err := open(ctx, waiting, dir)
	if err != nil {
		return nil, err
	}
	if _, err := s.readMarker(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// readMarker refuses a folder that is not ours, and notes a damaged marker. It gives the text of a manifest of format 1.
func (s *store) readMarker() (formatOne []byte, err error) {
	data, unread := os.ReadFile(s.path(manifest.Name))
	m, err := manifest.Parse(s.path(manifest.Name), data)
	var stated marker
	switch isNewer := json.Unmarshal(data, &stated) == nil && stated.FormatVersion > manifest.FormatVersion; {
	case err == nil && m.Format != manifest.Backup:
		return nil, fmt.Errorf("%s holds an %s, not an %s; use another place", s.dir, m.Format, manifest.Backup)
	case err == nil && !IsMarker(m):
		return data, nil
	case err == nil:
		s.isMarked = true
	case len(s.held) > 0 && !isNewer:
		s.damaged[manifest.Name] = &wire.Fault{File: manifest.Name, Cause: "it is damaged or missing"}
	case !errors.Is(unread, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; it was left as it is", errors.Join(unread, err))
	}
	return nil, nil
}

// claim makes the folder a backup with states, if it is not one yet.
func (s *store) claim(ctx context.Context, mode fs.FileMode) error {
	formatOne, err := s.readMarker()
	if err != nil {
		return err
	}
	if err := s.prepare(); err != nil || s.isMarked {
		return err
	}
	if formatOne != nil {
		if err := s.adopt(ctx, formatOne, mode); err != nil {
			return err
		}
	}
	// A folder that holds other things too is not ours to close. All that we put in it is private anyway.
	entries, _ := fs.Glob(os.DirFS(s.dir), "*") // the pattern is valid
	ours := []string{manifest.Name, staging, nextName, path.Clean(objects), path.Clean(states), path.Clean(spare), path.Clean(damagedName)}
	if !slices.ContainsFunc(entries, func(name string) bool { return !slices.Contains(ours, name) }) {
		_ = os.Chmod(s.dir, privateFolder) // it may be another's, or on a file system without modes
	}
	data, err := manifest.Seal(ourMarker)
	if err != nil {
		return err
	}
	s.written[manifest.Name] = true
	if err := s.write(manifest.Name, data); err != nil {
		return err
	}
	return s.flush()
}

// adopt makes a state of a backup of format 1. Its files go only once that state
// is on the disk, and its manifest after them, so that after a kill this is done again.
func (s *store) adopt(ctx context.Context, document []byte, mode fs.FileMode) error {
	m, err := manifest.Parse(manifest.Name, document)
	if err != nil {
		return err
	}
	var unsound []string
	for _, file := range m.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if file.Check(s.dir) != nil {
			unsound = append(unsound, file.Path)
		} else if err := s.adoptFile(file); err != nil {
			return err
		}
	}
	state, err := s.putManifest(m, document, mode)
	if err != nil {
		return err
	}
	info, err := os.Stat(s.path(manifest.Name))
	if err != nil {
		return err
	}
	if !strings.HasSuffix(s.latestName(), state.Root.String()[:8]) {
		if _, err := s.putState(state, info.ModTime()); err != nil {
			return err
		}
	}
	for _, name := range unsound {
		if err := s.moveAside(name); err != nil {
			return err
		}
	}
	for _, file := range m.Files {
		if err := os.Remove(s.path(file.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			_ = os.Remove(s.path(dir)) // it goes with its last file
		}
	}
	return s.prepare() // no later file may be written through a link
}

// adoptFile needs no room for a second copy where the file system has links.
func (s *store) adoptFile(file manifest.File) error {
	if os.Link(s.path(file.Path), s.StagingPath(file.Path)) != nil {
		data, err := os.ReadFile(s.path(file.Path))
		if err != nil {
			return err
		}
		if err := os.WriteFile(s.StagingPath(file.Path), data, privateFile); err != nil {
			return err
		}
	}
	return s.Put(file)
}
