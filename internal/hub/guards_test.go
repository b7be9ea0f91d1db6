package hub_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
)

func TestADeletionTakesOnlyItsFile(t *testing.T) {
	h, client := newHub(t)
	h.Seed(id, sample())
	deletion := change(t, h, nil)
	deletion.Deletions = []string{basic}
	_, err := client.Commit(t.Context(), repo, deletion)
	must(t, err)
	rest := sample()
	delete(rest, basic)
	sameFiles(t, h.Files(id), rest)
}

func TestAnInvalidCardIsNeverCommitted(t *testing.T) {
	h, client := newHub(t)
	_, err := client.Commit(t.Context(), repo, change(t, h, hubtest.Files{card: []byte("---\nlicense: cc-by-4.0\n")}))
	failsWith(t, err, hub.ErrInvalidCard, "not closed")
	equal(t, "commits", h.Count(hubtest.Commit), 0)
}

func TestAVisibilityIsNeverChanged(t *testing.T) {
	h, client := newHub(t)
	h.SetAccess(id, hubtest.Public)
	_, err := client.EnsureRepo(t.Context(), repo, hub.Private)
	failsWith(t, err, hub.ErrVisibility, "found public, wanted private")
	head, err := client.EnsureRepo(t.Context(), repo, hub.Public)
	must(t, err)
	equal(t, "private", head.Private, false)
}

func TestAListingIsNotFollowedToAnotherServer(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer other.Close()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", "<"+other.URL+`/more>; rel="next"`)
		fmt.Fprint(w, "[]")
	}))
	defer front.Close()
	client, err := hub.New(hub.Settings{Endpoint: front.URL, Token: hubtest.Token}, fetch.Options{Wait: fetch.NoWait})
	must(t, err)
	_, err = client.Tree(t.Context(), repo, strings.Repeat("a", 40), "")
	failsWith(t, err, nil, "the listing continues at")
	equal(t, "requests to the other server", visits.Load(), 0)
}
