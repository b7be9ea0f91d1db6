package hub_test

import (
	"os"
	"path/filepath"
	"testing"

	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
)

func TestEveryStepSurvivesPassingFaults(t *testing.T) {
	faults := map[string]hubtest.Fault{"429": hubtest.RateLimited(55), "503": hubtest.Status(503), "cut": hubtest.Cut(), "landed": hubtest.LandedTimeout()}
	for _, route := range []hubtest.Route{
		hubtest.Revision, hubtest.Tree, hubtest.Resolve, hubtest.Download, hubtest.Create, hubtest.Validate,
		hubtest.Preupload, hubtest.Batch, hubtest.Put, hubtest.Complete, hubtest.Verify,
	} {
		for name, fault := range faults {
			t.Run(string(route)+"/"+name, func(t *testing.T) {
				h, client := newHub(t)
				h.Inject(route, 2, fault)
				head, err := client.EnsureRepo(t.Context(), repo, "")
				must(t, err)
				equal(t, "private", head.Private, true)
				commit, err := client.Commit(t.Context(), repo, change(t, h, sample()))
				must(t, err)
				equal(t, "head", commit, h.Head(id).ID)
				equal(t, "commits", len(h.Commits(id)), 2)
				files, err := mirror(t, h, client) // several pages, and redirects to storage
				must(t, err)
				sameFiles(t, files, sample())
			})
		}
	}
}

func TestOnlyACommitOfUnknownFateIsASetback(t *testing.T) {
	for name, c := range map[string]struct {
		route     hubtest.Route
		fault     hubtest.Fault
		isSetback bool
	}{
		"busy": {hubtest.Commit, hubtest.Status(409), true}, "cut": {hubtest.Commit, hubtest.Cut(), true},
		"landed": {hubtest.Commit, hubtest.LandedTimeout(), true}, "rejected": {hubtest.Commit, hubtest.Status(400), false},
		"never sent": {hubtest.Batch, hubtest.Status(504), false},
	} {
		h, client := newHub(t)
		h.Inject(c.route, hubtest.Always, c.fault)
		_, err := client.Commit(t.Context(), repo, change(t, h, sample()))
		failsWith(t, err, nil, "")
		equal(t, name, is[*hub.SetbackError](err), c.isSetback)
		equal(t, name+": it is not sent again", h.Count(hubtest.Commit) <= 1, true)
	}
}

func TestNothingIsPutOnAMovedHead(t *testing.T) {
	h, client := newHub(t)
	ours := change(t, h, sample())
	theirs := h.Seed(id, hubtest.Files{card: sample()[card]})
	_, err := client.Commit(t.Context(), repo, ours)
	failsWith(t, err, hub.ErrConflict, "only one job")
	equal(t, "head", h.Head(id).ID, theirs)
}

func TestWrongBytesAreNeverKept(t *testing.T) {
	for _, path := range []string{card, basic} {
		h, client := newHub(t)
		commit := h.Seed(id, hubtest.Files{path: sample()[path]})
		h.Inject(hubtest.Download, 3+3+2, hubtest.WrongBytes())
		_, err := client.ReadFile(t.Context(), repo, commit, path, 1<<20)
		equal(t, "reading is corrupt", is[*fetch.CorruptError](err), true)
		files, err := mirror(t, h, client)
		failsWith(t, err, nil, "arrived wrong")
		sameFiles(t, files, nil)
		files, err = mirror(t, h, client)
		must(t, err)
		sameFiles(t, files, h.Files(id))
	}
}

func TestAPartialFileIsResumed(t *testing.T) {
	h, client := newHub(t)
	commit := h.Seed(id, sample())
	entries, err := client.Tree(t.Context(), repo, commit, basic)
	must(t, err)
	dir, _ := onDisk(t, hubtest.Files{basic + fetch.PartialSuffix: sample()[basic][:1000]})
	var held int64
	must(t, client.Download(t.Context(), repo, commit, entries[0], filepath.Join(dir, basic), func(n int64) { held += n }))
	equal(t, "range", h.Requests(hubtest.Download)[0].Header.Get("Range"), "bytes=1000-")
	equal(t, "progress", held, 3000)
	sameFiles(t, h.ReadDir(dir), hubtest.Files{basic: sample()[basic]})
	must(t, os.WriteFile(filepath.Join(dir, basic), make([]byte, 3000), 0o666))
	matches, err := entries[0].Matches(filepath.Join(dir, basic))
	must(t, err)
	equal(t, "a tampered file matches", matches, false)
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	h, client := newHub(t)
	commit := h.Seed(id, sample())
	read := func(client *hub.Client, path string) error {
		_, err := client.ReadFile(t.Context(), repo, commit, path, 4000)
		return err
	}
	failsWith(t, read(h.Client("hf_test_wrong"), card), hub.ErrBadToken, "HF_TOKEN")
	failsWith(t, read(client, "absent"), hub.ErrFileNotFound, "check the path")
	failsWith(t, read(client, multipart), nil, "limit of 4000")
	h.SetAccess(id, hubtest.Gated)
	failsWith(t, read(h.Client(""), card), hub.ErrGated, "ask for access")
	h.SetAccess(id, hubtest.Private)
	failsWith(t, read(h.Client(""), card), hub.ErrRepoNotFound, "check the name")
	offline, err := hub.New(hub.Settings{Endpoint: h.URL, Offline: true}, fetch.Options{})
	must(t, err)
	failsWith(t, read(offline, card), hub.ErrOffline, "HF_HUB_OFFLINE")
	h.Inject(hubtest.Download, hubtest.Always, hubtest.Cut())
	failsWith(t, read(client, basic), nil, "cannot reach")
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"o/d", "o/d@refs/pr/1/a", "o/d@a%2Fb/c/", "o/d/../x", "o/d/a@b"} {
		f.Add("hf://datasets/" + seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := hub.ParseAddress(text); err == nil {
			again, err := hub.ParseAddress(address.String())
			must(t, err)
			equal(t, "read back", again, address)
			equal(t, "stays inside its folder", address.Path == "" || filepath.IsLocal(address.Path), true)
		}
	})
}
