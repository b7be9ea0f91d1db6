package ingest

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/wire"
)

// PublisherSite serves the current publication, and overwrites it daily.
const PublisherSite = "https://councilof.ai/measurement-capsules/"

// Remote says how to reach sources that are not on this machine.
type Remote struct {
	// Hub is called only if a source is on the Hub.
	Hub  func() (*hub.Client, error)
	HTTP fetch.Options
	// Site is the publisher's site, the only one whose subjects are shown unasked.
	Site string
}

// DefaultSources are the publisher's two Hub archives and its site.
func (r Remote) DefaultSources() []string {
	return []string{"hf://datasets/csoai/evidence-index/measurement-index", "hf://datasets/csoai/measurement-capsules", r.Site}
}

// downloadsAtOnce is about the network's patience, not the cores.
const downloadsAtOnce = 8

// fetch downloads what the warehouse lacks. With an error it still gives what it got.
func (l *loader) fetch(ctx context.Context, source string) (finds, error) {
	dir := filepath.Join(l.downloads, wire.Sum([]byte(source)).Short())
	switch scheme, _, _ := strings.Cut(strings.ToLower(source), "://"); scheme {
	case "hf":
		return l.fetchHub(ctx, source, dir)
	case "http", "https":
		return l.fetchSite(ctx, source, dir)
	default:
		return finds{}, fmt.Errorf("found a source at %s://, wanted https:// or hf://datasets/OWNER/NAME", scheme)
	}
}

// findDownloaded sorts out files that were downloaded, folder by folder.
func findDownloaded(files []file) (found finds, err error) {
	byFolder := map[string][]file{}
	for _, f := range files {
		byFolder[filepath.Dir(f.path)] = append(byFolder[filepath.Dir(f.path)], f)
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		more, err := findAmong(byFolder[folder])
		if err != nil {
			return found, err
		}
		found.add(more)
	}
	return found, nil
}
