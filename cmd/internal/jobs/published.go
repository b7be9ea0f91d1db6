package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"almanac/exports/backup"
	"almanac/internal/hub"
	"almanac/internal/manifest"
)

// ErrNoManifest is a source that is neither an export nor a backup.
var ErrNoManifest = errors.New("found no manifest.json of an export or a backup")

// withExport gives use a folder that holds an export or backup. One on the Hub
// is downloaded for the while, as far as wanted says.
func (e Env) withExport(ctx context.Context, source string, wanted func(m *manifest.Manifest, path string) bool, use func(dir string) error) error {
	if !strings.HasPrefix(source, "hf://") {
		if !manifest.IsIn(source) && !backup.IsIn(source) {
			return fmt.Errorf("%w in %s", ErrNoManifest, source)
		}
		return use(source)
	}
	at, err := hub.ParseAddress(source)
	if err != nil {
		return err
	}
	client, err := e.Remote.Hub()
	if err != nil {
		return err
	}
	revision, err := client.Revision(ctx, at.Repo, at.Revision)
	if err != nil {
		return err
	}
	at.Revision = revision.Commit
	m, err := manifest.Fetch(ctx, client, at)
	if m == nil && (err == nil || errors.Is(err, manifest.ErrForeign)) {
		err = fmt.Errorf("%w in %s", ErrNoManifest, source)
	}
	if err != nil {
		return err
	}
	if backup.IsMarker(m) {
		return fmt.Errorf("%s is a backup, which is read from a folder; download it first", source)
	}
	dir, err := os.MkdirTemp("", "almanac-export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := m.Download(ctx, client, at, dir, func(path string) bool { return wanted(m, path) }, e.Progress); err != nil {
		return err
	}
	return use(dir)
}

func everything(*manifest.Manifest, string) bool { return true }
