// Package hubtest runs a Hugging Face Hub on loopback, for tests.
//
// It serves datasets with one branch, and keeps large files on a second origin,
// as the real one does. It is stricter than the real one: a client that breaks
// the protocol fails the test, even if it recovers. A parent that is merely out
// of date is no breach, and is answered with 412.
//
// It shares no protocol code with package hub, so that each checks the other.
package hubtest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"almanac/internal/fetch"
	"almanac/internal/hub"
)

// Token reads and writes everything. Any other is answered with 401.
const Token = "hf_test_owner"

// Options configure a Hub. The defaults are small, so that ordinary test data
// takes every path of the protocol.
type Options struct {
	PageSize     int   // items in a page of a listing; default 50
	LFSThreshold int64 // larger files go to LFS, as do binary ones; default 256 KiB
	PartSize     int64 // larger LFS files go in parts of this size; default 1 MiB
	CommitFiles  int   // a commit of more files times out, and does not land; default no limit
	// IsIndependent answers as another maker's Hub may: with no error codes, and no check of cards.
	IsIndependent bool
	// IgnoresVisibility makes every new repository public.
	IgnoresVisibility bool
}

// Hub is a running Hub. Repositories are named "owner/name". Its methods are safe
// for concurrent use, and may be called from a hook.
type Hub struct {
	URL        string // the endpoint
	StorageURL string

	t       testing.TB
	options Options

	mu       sync.Mutex
	repos    map[string]*repository
	objects  map[string][]byte         // LFS content by SHA-256
	parts    map[string]map[int][]byte // unfinished multipart uploads by SHA-256
	requests []Request
	hooks    []func(Request)
	faults   []*injection
}

// New starts an empty Hub, which stops when the test ends.
func New(t testing.TB, options Options) *Hub {
	options.PageSize = cmp.Or(options.PageSize, 50)
	options.LFSThreshold = cmp.Or(options.LFSThreshold, 256<<10)
	options.PartSize = cmp.Or(options.PartSize, 1<<20)
	h := &Hub{
		t:       t,
		options: options,
		repos:   map[string]*repository{},
		objects: map[string][]byte{},
		parts:   map[string]map[int][]byte{},
	}
	front, storage := httptest.NewUnstartedServer(h.hubRoutes()), httptest.NewUnstartedServer(h.storageRoutes())
	h.URL = "http://" + front.Listener.Addr().String()
	// The official client tells hosts apart by name, not by port.
	h.StorageURL = "http://" + strings.Replace(storage.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	front.Start()
	storage.Start()
	t.Cleanup(func() {
		front.Close()
		storage.Close()
	})
	return h
}

// Env returns the NAME=value pairs that point a program at this Hub with Token.
func (h *Hub) Env() []string {
	return []string{"HF_ENDPOINT=" + h.URL, "HF_TOKEN=" + Token, "HF_HUB_OFFLINE=0"}
}

// Client returns a client of this Hub that retries without waiting. An empty token is anonymous.
func (h *Hub) Client(token hub.Token) *hub.Client {
	h.t.Helper()
	client, err := hub.New(hub.Settings{Endpoint: h.URL, Token: token}, fetch.Options{Wait: fetch.NoWait})
	if err != nil {
		h.t.Fatal(err)
	}
	return client
}

func (h *Hub) hubRoutes() http.Handler {
	const api = "/api/datasets/{owner}/{name}"
	mux := http.NewServeMux()
	mux.Handle("GET "+api, h.route(Revision, h.describe))
	mux.Handle("GET "+api+"/revision/{revision}", h.route(Revision, h.describe))
	mux.Handle("GET "+api+"/tree/{revision}", h.route(Tree, h.tree))
	mux.Handle("GET "+api+"/tree/{revision}/{path...}", h.route(Tree, h.tree))
	mux.Handle("GET /datasets/{owner}/{name}/resolve/{revision}/{path...}", h.route(Resolve, h.resolve))
	mux.Handle("GET /api/resolve-cache/datasets/{owner}/{name}/{revision}/{path...}", h.route(Download, h.serveSmall))
	mux.Handle("POST /api/repos/create", h.route(Create, h.create))
	mux.Handle("POST /api/validate-yaml", h.route(Validate, h.validate))
	mux.Handle("POST "+api+"/preupload/{revision}", h.route(Preupload, h.preupload))
	mux.Handle("POST /datasets/{owner}/{name}/info/lfs/objects/batch", h.route(Batch, h.batch))
	mux.Handle("POST /api/complete_multipart", h.route(Complete, h.complete))
	mux.Handle("POST /datasets/{owner}/{name}/info/lfs/objects/verify", h.route(Verify, h.verify))
	mux.Handle("POST "+api+"/commit/{revision}", h.route(Commit, h.commit))
	mux.Handle("GET /api/agent-harnesses", http.NotFoundHandler()) // the official client asks once
	mux.HandleFunc("/", h.unknown)
	return mux
}

func (h *Hub) storageRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /objects/{oid}/{owner}/{name}/{path...}", h.route(Download, h.serveObject))
	mux.Handle("PUT /objects/{oid}", h.route(Put, h.putObject))
	mux.Handle("PUT /objects/{oid}/{part}", h.route(Put, h.putPart))
	mux.HandleFunc("/", h.unknown)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hasToken(r) {
			h.t.Errorf("hubtest: a token reached storage in %s %s", r.Method, r.URL.Path)
		}
		mux.ServeHTTP(w, r)
	})
}

func (h *Hub) unknown(w http.ResponseWriter, r *http.Request) {
	h.t.Errorf("hubtest: %s %s is not part of the protocol", r.Method, r.URL.Path)
	http.NotFound(w, r)
}

func hasToken(r *http.Request) bool {
	var text strings.Builder
	text.WriteString(r.RequestURI)
	_ = r.Header.Write(&text) // a Builder never fails
	return r.Header.Get("Authorization") != "" || strings.Contains(text.String(), "hf_test_")
}
