package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"almanac/exports/folder"
	"almanac/schema"
)

// List gives the states, oldest first, with what each holds that the latest lacks.
func List(ctx context.Context, waiting schema.Options, dir string) (all []Listed, err error) {
	s, err := openExisting(ctx, waiting, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	latest, m := s.latestReadable()
	others, err := s.others(ctx, waiting, latest.Name, m, true)
	for _, name := range s.stateNames() {
		if i := slices.IndexFunc(others, func(other Listed) bool { return other.Name == name }); i >= 0 {
			all = append(all, others[i])
		} else {
			state, _ := s.state(name) // a damaged one has only its name
			all = append(all, Listed{State: state})
		}
	}
	return all, err
}

// Removed says what Remove freed.
type Removed struct {
	States []string `json:"states"`
	Files  int      `json:"files"`
	Bytes  int64    `json:"bytes"`
}

// Remove takes away the named states, and then the objects that no other needs.
func Remove(ctx context.Context, waiting schema.Options, dir string, names []string) (removed Removed, err error) {
	s, err := openExisting(ctx, waiting, dir)
	if err != nil {
		return removed, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	for _, name := range names {
		if err := s.requireState(name); err != nil {
			return removed, err
		}
	}
	needed := map[string]bool{}
	for _, name := range s.stateNames() {
		if slices.Contains(names, name) {
			removed.States = append(removed.States, name)
		} else if err := s.mark(name, needed); err != nil {
			return Removed{}, fmt.Errorf("%w; nothing was removed, since what state %s needs is not known; remove that too", err, name)
		}
	}
	// No state may outlive its objects, even in a power cut.
	for _, dir := range []string{spare + states, states} {
		for _, name := range removed.States {
			if err := removed.remove(s.path(dir + name + ".json")); err != nil {
				return removed, err
			}
		}
		if err := folder.Sync(s.path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
	}
	for name := range s.held {
		if original := strings.TrimPrefix(name, spare); strings.HasPrefix(original, objects) && !needed[original] {
			if err := removed.remove(s.path(name)); err != nil {
				return removed, err
			}
		}
	}
	return removed, nil
}

func (r *Removed) remove(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	r.Files, r.Bytes = r.Files+1, r.Bytes+info.Size()
	return os.Remove(path)
}
