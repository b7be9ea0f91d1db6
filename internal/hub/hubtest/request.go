package hubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
)

// Route is a step of the protocol.
type Route string

// The routes, in the order of a read and then of a write.
const (
	Revision  Route = "revision"
	Tree      Route = "tree"     // one page of a listing
	Resolve   Route = "resolve"  // the redirect to a file's bytes
	Download  Route = "download" // the bytes, from the Hub or from storage
	Create    Route = "create"
	Validate  Route = "validate"
	Preupload Route = "preupload"
	Batch     Route = "batch"
	Put       Route = "put" // an object or a part, to storage
	Complete  Route = "complete"
	Verify    Route = "verify"
	Commit    Route = "commit"
)

// Request is a request as it arrived.
type Request struct {
	Route  Route
	Method string
	Repo   string // empty where the address names none
	Path   string // the file or folder in the repository, where the address names one
	Header http.Header
	Bytes  int // in its body
}

// OnRequest calls hook before each later request is answered, perhaps from several goroutines.
func (h *Hub) OnRequest(hook func(Request)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hooks = append(h.hooks, hook)
}

// Requests returns the requests so far on the given routes, or on all, faulted ones included.
func (h *Hub) Requests(routes ...Route) []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.requests), func(r Request) bool {
		return len(routes) > 0 && !slices.Contains(routes, r.Route)
	})
}

// Count returns how many requests Requests would.
func (h *Hub) Count(routes ...Route) int { return len(h.Requests(routes...)) }

// Downloads returns the path of each download so far, sorted, with repeats.
func (h *Hub) Downloads() []string {
	var paths []string
	for _, request := range h.Requests(Download) {
		if request.Method == http.MethodGet {
			paths = append(paths, request.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// ForgetRequests starts the counts again.
func (h *Hub) ForgetRequests() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = nil
}

// call is a request with its body read, as a handler sees it.
type call struct {
	*http.Request
	repo, path string
	body       []byte
}

// A handler runs under the Hub's lock. It returns a refusal to say no as the real
// Hub would; any other error is a breach of the protocol, and fails the test.
type handler func(http.ResponseWriter, call) error

type refusal struct {
	status        int
	code, message string
}

func (r refusal) Error() string { return r.message }

func (r refusal) write(w http.ResponseWriter) {
	if r.code != "" {
		w.Header().Set("X-Error-Code", r.code)
	}
	w.Header().Set("X-Error-Message", r.message)
	_ = reply(w, r.status, map[string]string{"error": r.message}) // recorders never fail
}

func (h *Hub) route(route Route, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client gave up
		}
		c := call{Request: r, path: r.PathValue("path"), body: body}
		if owner := r.PathValue("owner"); owner != "" {
			c.repo = owner + "/" + strings.TrimSuffix(r.PathValue("name"), ".git")
		}
		answer := func() *httptest.ResponseRecorder {
			h.mu.Lock()
			defer h.mu.Unlock()
			recorded := httptest.NewRecorder()
			err := handle(recorded, c)
			if refused, ok := errors.AsType[refusal](err); ok {
				refused.write(recorded)
			} else if err != nil {
				h.t.Errorf("hubtest: %s %s: %v", r.Method, r.URL.Path, err)
				refusal{status: http.StatusBadRequest, message: err.Error()}.write(recorded)
			}
			if h.options.IsIndependent {
				recorded.Header().Del("X-Error-Code")
			}
			return recorded
		}
		fault := h.admit(Request{route, r.Method, c.repo, c.path, r.Header.Clone(), len(body)})
		fault(exchange{w, r, answer})
	})
}

// admit records a request, runs the hooks, and says how to answer.
func (h *Hub) admit(request Request) Fault {
	h.mu.Lock()
	h.requests = append(h.requests, request)
	hooks := slices.Clone(h.hooks)
	h.mu.Unlock()
	for _, hook := range hooks {
		hook(request)
	}
	return h.nextFault(request)
}

func reply[Body any](w http.ResponseWriter, status int, body Body) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(body)
}

// decode reads a JSON body of the given media type, refusing unknown members.
func decode[Body any](c call, mediaType string) (Body, error) {
	body, err := decodeStrictly[Body](c.body)
	return body, errors.Join(err, c.wantHeader("Content-Type", mediaType))
}

func decodeStrictly[Body any](text []byte) (body Body, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	return body, err
}

func (c call) wantHeader(name, wanted string) error {
	if found := c.Header.Get(name); found != wanted {
		return fmt.Errorf("found %s %q, wanted %q", name, found, wanted)
	}
	return nil
}
