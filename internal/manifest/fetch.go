package manifest

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/internal/hub"
	"almanac/internal/progress"
)

// maxBytes is a manifest of about a century of days.
const maxBytes = 512 << 20

// Fetch reads the manifest at an address whose revision is a commit. It gives nil if there is none.
func Fetch(ctx context.Context, client *hub.Client, at hub.Address) (*Manifest, error) {
	at.Path = path.Join(at.Path, Name)
	data, err := client.ReadFile(ctx, at.Repo, at.Revision, at.Path, maxBytes)
	if errors.Is(err, hub.ErrFileNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Parse(at.String(), data)
}

// Download copies a published export's manifest into dir, with the listed files
// that wanted takes. One that the Hub lacks is left for Check to find missing.
func (m *Manifest) Download(ctx context.Context, client *hub.Client, at hub.Address, dir string, wanted func(path string) bool, display progress.Display) error {
	entries, err := client.Tree(ctx, at.Repo, at.Revision, at.Path)
	if err != nil {
		return err
	}
	targets, total := map[hub.Entry]string{}, int64(0)
	for _, entry := range entries {
		relative := strings.TrimPrefix(strings.TrimPrefix(entry.Path, at.Path), "/")
		if _, isListed := m.Find(relative); relative == Name || isListed && wanted(relative) {
			targets[entry], total = filepath.Join(dir, relative), total+entry.Size
		}
	}
	bar := display.Bytes("fetching "+at.Repo.String(), total)
	defer bar.Done()
	downloads, downloading := errgroup.WithContext(ctx)
	downloads.SetLimit(8)
	for entry, target := range targets {
		downloads.Go(func() error { return client.Download(downloading, at.Repo, at.Revision, entry, target, bar.Add) })
	}
	return downloads.Wait()
}
