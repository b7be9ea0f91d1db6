package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// gather brings every source to disk and searches it. A mistake in a local
// source is an error; a remote one that fails must not cost us the others.
func (l *loader) gather(ctx context.Context) (all finds, unreachable, err error) {
	sources := slices.Compact(slices.Sorted(slices.Values(l.Sources)))
	for _, source := range sources {
		var found finds
		isRemote := strings.Contains(source, "://")
		if isRemote {
			found, err = l.fetch(ctx, source)
		} else {
			found, err = l.open(source)
		}
		if err == nil && len(found.documents)+found.settled+len(l.oversized) == 0 {
			err = l.requireCapsules(source, found.loose)
		}
		all.add(found)
		switch {
		case ctx.Err() != nil:
			return all, nil, ctx.Err()
		case isRemote:
			unreachable = errors.Join(unreachable, err)
		case err != nil:
			return all, nil, err
		}
	}
	return all, unreachable, nil
}

func (l *loader) open(source string) (finds, error) {
	info, err := os.Stat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return finds{}, fmt.Errorf("%s does not exist: a source is a folder, a file, a .zip or .tar.gz, an https:// site or hf://datasets/OWNER/NAME", source)
	case err != nil:
		return finds{}, err
	case info.IsDir():
		return findIn(source, source, l.ShowSubjects)
	case archiveName.MatchString(source):
		return l.openArchive(file{name: source, path: source, isPublic: l.ShowSubjects})
	}
	return findAround(source, l.ShowSubjects)
}

func (l *loader) openArchive(archive file) (finds, error) {
	dir, err := os.MkdirTemp(l.scratch, "")
	if err != nil {
		return finds{}, err
	}
	if err := unpack(archive.path, dir); err != nil {
		return finds{}, err
	}
	return findIn(dir, archive.name, archive.isPublic)
}

// requireCapsules is for a source without documents: its capsules may belong to records from elsewhere.
func (l *loader) requireCapsules(source string, loose []file) error {
	if slices.ContainsFunc(loose, holdsCapsules) {
		return nil
	}
	return fmt.Errorf("found nothing to load in %s: looked for %s", source, lookedFor)
}
