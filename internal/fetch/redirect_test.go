package fetch

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// The policy is asked directly: none of these addresses is ever dialled.
func TestWhichRedirectsASiteMayMake(t *testing.T) {
	client := New(Options{OnlyHTTPS: true})
	for _, c := range []struct {
		from, to   string
		isFollowed bool
	}{
		{"https://site.example/a", "https://hub.example/b", true},
		{"http://127.0.0.1:81/a", "https://hub.example/b", true},
		{"http://127.0.0.1:81/a", "http://localhost:82/b", true},
		{"http://127.0.0.1:81/a", "http://hub.example/b", false},
		{"https://site.example/a", "http://site.example/b", false},
		{"https://site.example/a", "http://127.0.0.1:82/b", false},
	} {
		err := client.checkRedirect(httptest.NewRequest(http.MethodGet, c.to, nil), []*http.Request{httptest.NewRequest(http.MethodGet, c.from, nil)})
		if (err == nil) != c.isFollowed {
			t.Errorf("%s to %s: found %v, wanted it followed: %t", c.from, c.to, err, c.isFollowed)
		}
	}
}
