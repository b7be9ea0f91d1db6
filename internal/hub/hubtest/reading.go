package hubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

var errNoEntry = refusal{http.StatusNotFound, "EntryNotFound", "Entry not found"}

// FirstCommit is the time of each repository's first commit. Each later one is dated a day after the last.
var FirstCommit = time.Date(2026, 10, 1, 6, 0, 0, 0, time.UTC)

func (h *Hub) describe(w http.ResponseWriter, c call) error {
	repo, at, err := h.open(c, toList)
	if err != nil {
		return err
	}
	gated := "false"
	if repo.access == Gated {
		gated = `"manual"`
	}
	return reply(w, http.StatusOK, struct {
		ID      string          `json:"id"`
		SHA     string          `json:"sha"`
		Private bool            `json:"private"`
		Gated   json.RawMessage `json:"gated"`
		Time    time.Time       `json:"lastModified"`
	}{c.repo, at.id, repo.access == Private, json.RawMessage(gated), FirstCommit.AddDate(0, 0, slices.Index(repo.history, at))})
}

type treeItem struct {
	Type string  `json:"type"`
	Path string  `json:"path"`
	Size int     `json:"size"`
	OID  string  `json:"oid"`
	LFS  lfsInfo `json:"lfs,omitzero"`
}

type lfsInfo struct {
	OID         string `json:"oid"`
	Size        int    `json:"size"`
	PointerSize int    `json:"pointerSize"`
}

// items returns the files and folders below folder, in order.
func (v *version) items(folder string, recursive bool) []treeItem {
	all := map[string]treeItem{}
	for name, b := range v.tree {
		item := treeItem{Type: "file", Path: name, Size: len(b.content), OID: b.gitID}
		if b.sha256 != "" {
			item.LFS = lfsInfo{b.sha256, len(b.content), len(b.pointer())}
		}
		all[name] = item
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			all[dir] = treeItem{Type: "directory", Path: dir, OID: gitID("tree", []byte(dir))}
		}
	}
	items := []treeItem{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rest, isBelow := strings.CutPrefix(name, strings.TrimPrefix(folder+"/", "/"))
		if isBelow && (recursive || !strings.Contains(rest, "/")) {
			items = append(items, all[name])
		}
	}
	return items
}

func (h *Hub) tree(w http.ResponseWriter, c call) error {
	_, at, err := h.open(c, toList)
	if err != nil {
		return err
	}
	query := c.URL.Query()
	items := at.items(c.path, strings.EqualFold(query.Get("recursive"), "true"))
	if len(items) == 0 && c.path != "" {
		return errNoEntry
	}
	start, err := strconv.Atoi(cmp.Or(query.Get("cursor"), "0"))
	if err != nil || start < 0 || start > len(items) {
		return fmt.Errorf("the cursor %q was never given out", query.Get("cursor"))
	}
	end := min(start+h.options.PageSize, len(items))
	if end < len(items) {
		query.Set("cursor", strconv.Itoa(end))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, h.URL, c.URL.EscapedPath(), query.Encode()))
	}
	return reply(w, http.StatusOK, items[start:end])
}

func (h *Hub) openFile(w http.ResponseWriter, c call) (*version, blob, error) {
	_, at, err := h.open(c, toRead)
	if err != nil {
		return nil, blob{}, err
	}
	w.Header().Set("X-Repo-Commit", at.id)
	file, ok := at.tree[c.path]
	if !ok {
		return nil, blob{}, errNoEntry
	}
	return at, file, nil
}

func (h *Hub) resolve(w http.ResponseWriter, c call) error {
	at, file, err := h.openFile(w, c)
	if err != nil {
		return err
	}
	if file.sha256 == "" {
		cached := url.URL{Path: "/api/resolve-cache/datasets/" + c.repo + "/" + at.id + "/" + c.path}
		w.Header().Set("Location", cached.String())
		w.WriteHeader(http.StatusTemporaryRedirect)
		return nil
	}
	w.Header().Set("X-Linked-Etag", `"`+file.sha256+`"`)
	w.Header().Set("X-Linked-Size", strconv.Itoa(len(file.content)))
	w.Header().Set("Location", sign(h.StorageURL, "/objects/"+file.sha256+"/"+c.repo+"/"+c.path, len(file.content)))
	w.WriteHeader(http.StatusFound)
	return nil
}

func (h *Hub) serveSmall(w http.ResponseWriter, c call) error {
	_, file, err := h.openFile(w, c)
	if err != nil {
		return err
	}
	serve(w, c, file.gitID, file.content)
	return nil
}

func (h *Hub) serveObject(w http.ResponseWriter, c call) error {
	if _, err := c.signedSize(); err != nil {
		return err
	}
	oid := c.PathValue("oid")
	serve(w, c, sha256Hex([]byte(oid)), h.objects[oid]) // as on real storage, 64 hex digits that are not the hash
	return nil
}

func serve(w http.ResponseWriter, c call, etag string, content []byte) {
	w.Header().Set("ETag", `"`+etag+`"`)
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, c.Request, "", time.Time{}, bytes.NewReader(content))
}

// Signature begins the secret in every signed address, so that a test can look for it in output.
const Signature = "signed-secret"

func sign(origin, path string, size int) string {
	query := url.Values{"size": {strconv.Itoa(size)}, "signature": {signature(path, size)}}
	return origin + (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

func signature(path string, size int) string {
	return Signature + sha256Hex(fmt.Append(nil, path, " ", size))[:16]
}

// signedSize checks the signature of an address and returns the size it was made for.
func (c call) signedSize() (int, error) {
	size, err := strconv.Atoi(c.URL.Query().Get("size"))
	if err != nil || c.URL.Query().Get("signature") != signature(c.URL.Path, size) {
		return 0, errors.New("the signed address was altered")
	}
	return size, nil
}
