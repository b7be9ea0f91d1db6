package hub_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
)

const id = "owner/data"

var repo = hub.Repo{Owner: "owner", Name: "data"}

// newHub has thresholds at which sample takes every path and several pages.
func newHub(t *testing.T) (*hubtest.Hub, *hub.Client) {
	h := hubtest.New(t, hubtest.Options{PageSize: 3, LFSThreshold: 1000, PartSize: 4096})
	return h, h.Client(hubtest.Token)
}

const (
	card      = "README.md"
	basic     = "data/basic.parquet"
	multipart = "data/2027/01/parts.parquet"
	oddName   = "api/a b+c#d?e%20é.json"
)

func sample() hubtest.Files {
	return hubtest.Files{
		card:            []byte("---\nlicense: cc-by-4.0\n---\n# Synthetic\n"),
		oddName:         []byte("{}\r\n"),
		"empty.parquet": {},
		basic:           noise(3000),
		multipart:       noise(11*4096 + 17), // more than nine parts, to catch sorting as text
	}
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(content)
	return content
}

// onDisk writes files to a new folder.
func onDisk(t *testing.T, files hubtest.Files) (dir string, list []hub.File) {
	dir = t.TempDir()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		diskPath := filepath.Join(dir, path)
		must(t, os.MkdirAll(filepath.Dir(diskPath), 0o777))
		must(t, os.WriteFile(diskPath, files[path], 0o666))
		list = append(list, hub.File{Path: path, DiskPath: diskPath})
	}
	return dir, list
}

// change puts files on top of the head of a repository, which it creates if need be.
func change(t *testing.T, h *hubtest.Hub, files hubtest.Files) hub.Change {
	h.SetAccess(id, hubtest.Private)
	_, list := onDisk(t, files)
	return hub.Change{Summary: "Add a day", Parent: h.Head(id).ID, Files: list, Progress: func(int64) {}}
}

// mirror downloads the head of the repository, all files at once.
func mirror(t *testing.T, h *hubtest.Hub, client *hub.Client) (hubtest.Files, error) {
	head, err := client.Revision(t.Context(), repo, hub.Main)
	if err != nil {
		return nil, err
	}
	entries, err := client.Tree(t.Context(), repo, head.Commit, "")
	if err != nil {
		return nil, err
	}
	dir := t.TempDir()
	var group errgroup.Group
	for _, entry := range entries {
		if entry.Path != ".gitattributes" {
			group.Go(func() error {
				return client.Download(t.Context(), repo, head.Commit, entry, filepath.Join(dir, entry.Path), nil)
			})
		}
	}
	err = group.Wait()
	return h.ReadDir(dir), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, found, wanted T) {
	t.Helper()
	if found != wanted {
		t.Errorf("%s: found %v, wanted %v", what, found, wanted)
	}
}

func sameFiles(t *testing.T, found, wanted hubtest.Files) {
	t.Helper()
	if !maps.EqualFunc(found, wanted, bytes.Equal) {
		t.Errorf("the files differ: found %q, wanted %q", slices.Sorted(maps.Keys(found)), slices.Sorted(maps.Keys(wanted)))
	}
}

// failsWith demands an error of a kind (if not nil) that says something and gives nothing away.
func failsWith(t *testing.T, err, kind error, says string) {
	t.Helper()
	if err == nil || (kind != nil && !errors.Is(err, kind)) || !strings.Contains(err.Error(), says) {
		t.Fatalf("found the error %v, wanted %v saying %q", err, kind, says)
	}
	for _, secret := range []string{"hf_test", hubtest.Signature, "\x1b"} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the error holds %q: %v", secret, err)
		}
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
