package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/fetch"
)

// Tree lists the files at a commit, sorted by path: all of them if under is empty,
// else those below that folder, or that one file. A path that names nothing is
// ErrFileNotFound.
func (c *Client) Tree(ctx context.Context, repo Repo, commit, under string) ([]Entry, error) {
	if under == "" {
		return c.list(ctx, Address{repo, commit, ""}, true)
	}
	if err := checkPath(under); err != nil {
		return nil, err
	}
	entries, err := c.list(ctx, Address{repo, commit, under}, true)
	if !errors.Is(err, ErrFileNotFound) {
		return entries, err
	}
	// The Hub lists only folders, so a file is looked up in its parent.
	parent, _ := path.Split(under)
	siblings, parentErr := c.list(ctx, Address{repo, commit, strings.TrimSuffix(parent, "/")}, false)
	if parentErr != nil && !errors.Is(parentErr, ErrFileNotFound) {
		return nil, parentErr
	}
	if i := slices.IndexFunc(siblings, func(e Entry) bool { return e.Path == under }); i >= 0 {
		return siblings[i : i+1], nil
	}
	return nil, err
}

type treeItem struct {
	Type, Path, OID string
	Size            int64
	LFS             *struct {
		OID  string
		Size int64
	}
}

func (c *Client) list(ctx context.Context, folder Address, recursive bool) ([]Entry, error) {
	tree := path.Join("tree", url.PathEscape(folder.Revision), escapePath(folder.Path))
	page := c.apiURL(folder.Repo, fmt.Sprintf("%s?recursive=%t", tree, recursive))
	var entries []Entry
	for seen := map[string]bool{}; page != ""; {
		if !c.isHub(page) {
			return nil, fmt.Errorf("%s: the listing continues at %q, wanted %s; check HF_ENDPOINT", folder, fetch.Origin(page), c.settings.Endpoint)
		}
		if seen[page] {
			return nil, fmt.Errorf("%s: the pages of the listing go round in a circle", folder)
		}
		seen[page] = true
		items, header, err := call[[]treeItem](ctx, c, folder.String(), fetch.Request{URL: page})
		if err != nil && len(seen) == 1 && folder.Path != "" {
			return nil, missing(err, ErrFileNotFound)
		}
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if item.Type != "file" {
				continue
			}
			entry, err := item.entry(folder.Path)
			if err != nil {
				return nil, fmt.Errorf("%s: the listing cannot be used: %w", folder, err)
			}
			entries = append(entries, entry)
		}
		page = nextPage(header)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

func (item treeItem) entry(under string) (Entry, error) {
	entry := Entry{Path: item.Path, Size: item.Size, Hash: item.OID}
	if item.LFS != nil { // then OID is the hash of the pointer file
		entry.Size, entry.Hash = item.LFS.Size, item.LFS.OID
	}
	if !hashPattern.MatchString(entry.Hash) || entry.Size < 0 {
		return Entry{}, fmt.Errorf("%q has the hash %q and size %d, wanted 40 or 64 hex digits and a count of bytes", entry.Path, entry.Hash, entry.Size)
	}
	if under != "" && !strings.HasPrefix(entry.Path+"/", under+"/") {
		return Entry{}, fmt.Errorf("%q is not under %q", entry.Path, under)
	}
	return entry, checkPath(entry.Path)
}

var nextLink = regexp.MustCompile(`<([^>]+)>[^<]*;\s*rel="?next\b`)

func nextPage(header http.Header) string {
	if link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); link != nil {
		return link[1]
	}
	return ""
}
