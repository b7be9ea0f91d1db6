package fetch_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"almanac/internal/fetch"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func requireType[E error](t *testing.T, err error) {
	t.Helper()
	if _, ok := errors.AsType[E](err); !ok {
		t.Errorf("found %v, wanted a %T", err, *new(E))
	}
}

func TestWaits(t *testing.T) {
	for name, c := range map[string]struct {
		header http.Header
		first  time.Duration
	}{
		"backs off":         {nil, time.Second},
		"quota spent":       {http.Header{"Ratelimit": {`"api";r=0;t=55`}}, 56 * time.Second},
		"quota left":        {http.Header{"Ratelimit": {`"api";r=9;t=55`}}, time.Second},
		"told to come back": {http.Header{"Retry-After": {"7"}}, 8 * time.Second},
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			for key, values := range c.header {
				w.Header()[key] = values
			}
			w.WriteHeader(http.StatusTooManyRequests)
		})
		var waits []time.Duration
		client := fetch.New(fetch.Options{Wait: func(planned time.Duration) time.Duration {
			waits = append(waits, planned)
			return 0
		}})
		response, err := client.Get(t.Context(), address, 10)
		if err != nil || response.Status != http.StatusTooManyRequests || len(waits) != fetch.MaxRetries || waits[0] != c.first {
			t.Errorf("%s: found %v after waits of %v, wanted status 429 after %d waits from %s", name, err, waits, fetch.MaxRetries, c.first)
		}
	}
}

func TestLimitsAndRedirects(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/ten", http.StatusFound)
		case "/stalls":
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			_, _ = w.Write([]byte("0123456789"))
		}
	})
	ctx, client := t.Context(), fetch.New(fetch.Options{Wait: fetch.NoWait})
	if response, err := client.Get(ctx, address+"/moved", 10); err != nil || len(response.Body) != 10 {
		t.Errorf("found %v, wanted ten bytes", err)
	}
	_, err := client.Get(ctx, address+"/ten?signature=secret", 9)
	if requireType[*fetch.TooLargeError](t, err); strings.Contains(err.Error(), "secret") {
		t.Errorf("the error has the query: %v", err)
	}
	requireType[*fetch.TooLargeError](t, client.Download(ctx, fetch.Download{URL: address, Path: filepath.Join(t.TempDir(), "f"), Limit: 9}))
	_, err = fetch.New(fetch.Options{Silence: 20 * time.Millisecond, Wait: fetch.NoWait}).Get(ctx, address+"/stalls", 10)
	requireType[*fetch.UnreachableError](t, err)
}

func TestTheTokenStaysAtItsOrigin(t *testing.T) {
	var atHome, abroad atomic.Value
	other := serve(t, func(_ http.ResponseWriter, r *http.Request) { abroad.Store(r.Header.Get("Authorization")) })
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		atHome.Store(r.Header.Get("Authorization"))
		http.Redirect(w, r, other, http.StatusFound)
	})
	_, err := fetch.New(fetch.Options{}).WithToken(home, "secret").Get(t.Context(), home, 10)
	if err != nil || atHome.Load() != "Bearer secret" || abroad.Load() != "" {
		t.Errorf("found %v, %q at home and %q on another port", err, atHome.Load(), abroad.Load())
	}
}

func TestDownloadResumesWhatIsRightAndDiscardsWhatIsNot(t *testing.T) {
	const content = "0123456789"
	for partial, wanted := range map[string][]string{"0123": {"bytes=4-"}, "XXXX": {"bytes=4-", ""}, content + "X": {"bytes=11-", ""}} {
		var ranges []string
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			ranges = append(ranges, r.Header.Get("Range"))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		})
		path := filepath.Join(t.TempDir(), "file")
		check := func(path string) error {
			if data, _ := os.ReadFile(path); !bytes.Equal(data, []byte(content)) {
				return errors.New("other bytes")
			}
			return nil
		}
		err := errors.Join(os.WriteFile(path+fetch.PartialSuffix, []byte(partial), 0o644),
			fetch.New(fetch.Options{Wait: fetch.NoWait}).Download(t.Context(), fetch.Download{URL: address, Path: path, Limit: 20, Check: check}), check(path))
		if err != nil || !slices.Equal(ranges, wanted) {
			t.Errorf("after %q: found %v with the ranges %q, wanted %q", partial, err, ranges, wanted)
		}
	}
}
