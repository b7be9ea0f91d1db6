package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"almanac/exports/backup"
	"almanac/internal/hub"
	"almanac/internal/manifest"
	"almanac/schema"
)

// ErrNoManifest is a source that is neither an export nor a backup.
var ErrNoManifest = errors.New("found no manifest.json of an export or a backup")

// choice tells which of an export's files a job reads.
type choice = func(m *manifest.Manifest, path string) bool

// withExport gives use a folder that holds an export or backup. One on the Hub
// or on a site is downloaded for the while, as far as wanted says.
func (e Env) withExport(ctx context.Context, source string, wanted choice, use func(dir string) error) error {
	var download func(context.Context, string, string, choice) error
	switch scheme, _, isAddress := strings.Cut(source, "://"); {
	case isAddress && scheme == "hf":
		download = e.downloadFromHub
	case isAddress && (scheme == "https" || scheme == "http"):
		download = e.downloadFromSite
	case manifest.IsIn(source) || backup.IsIn(source):
		return use(source)
	default:
		return fmt.Errorf("%w in %s", ErrNoManifest, source)
	}
	dir, err := os.MkdirTemp("", "almanac-export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	switch err := download(ctx, source, dir, wanted); {
	case errors.Is(err, manifest.ErrForeign):
		return fmt.Errorf("%w in %s", ErrNoManifest, source)
	case err != nil:
		return err
	}
	if m, err := manifest.Read(dir); err == nil && backup.IsMarker(m) {
		return fmt.Errorf("%s is a backup, which is read from a folder; download it first", source)
	}
	return use(dir)
}

func (e Env) downloadFromSite(ctx context.Context, source, dir string, wanted choice) error {
	site, err := manifest.OpenSite(source, e.Remote.HTTP)
	if err != nil {
		return err
	}
	return site.Download(ctx, dir, wanted, e.Progress)
}

func (e Env) downloadFromHub(ctx context.Context, source, dir string, wanted choice) error {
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
	if m == nil {
		return cmp.Or(err, manifest.ErrForeign)
	}
	return m.Download(ctx, client, at, dir, func(path string) bool { return wanted(m, path) }, e.Progress)
}

// QueryExport gives ask an engine with the views over an export, of which it fetches the tables that the script may read.
func (e Env) QueryExport(ctx context.Context, source, script string, ask func(*schema.DB) error) error {
	isRead := schema.TablesFor(script)
	wanted := func(_ *manifest.Manifest, path string) bool {
		parts := strings.Split(path, "/")
		return parts[0] == "data" && len(parts) > 1 && isRead(parts[1])
	}
	return e.withExport(ctx, source, wanted, func(dir string) error {
		m, err := manifest.Read(dir)
		if err != nil {
			return err
		}
		isHeld := func(table string) bool { return dir == source || isRead(table) }
		_, err = schema.With(ctx, schema.Scratch, e.Warehouse, func(db *schema.DB) (bool, error) {
			if err := db.OpenExport(ctx, dir, m, isHeld); err != nil {
				return false, err
			}
			return true, ask(db)
		})
		return err
	})
}

func everything(*manifest.Manifest, string) bool { return true }
