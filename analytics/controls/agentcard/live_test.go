package agentcard

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

// publicAddress is only ever a label: the test's dialer goes to its own server.
const publicAddress = "11.22.33.44"

// liveOn returns a Live whose resolver is a table and whose dialer connects to
// handler's server whatever it is asked for.
func liveOn(t *testing.T, handler http.Handler) *Live {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	public, private := netip.MustParseAddr(publicAddress), netip.MustParseAddr("10.0.0.1")
	hosts := map[string][]netip.Addr{
		"example.com": {public}, "private.example.com": {private}, "mixed.example.com": {public, private},
		"rebinding.example.com": {public}, "other.example": {public},
	}
	live := NewLive()
	live.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	live.resolve = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if literal, err := netip.ParseAddr(host); err == nil {
			return []netip.Addr{literal}, nil
		}
		addresses := hosts[host]
		if host == "rebinding.example.com" {
			hosts[host] = []netip.Addr{private}
		}
		return addresses, nil
	}
	live.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != publicAddress+":443" {
			t.Errorf("asked to dial %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	return live
}

func site() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/ok", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	mux.HandleFunc("/go", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.RawQuery, http.StatusFound) })
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
	mux.HandleFunc("/inflating", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write(make([]byte, maxDocumentBytes+1))
		_ = zipped.Close()
	})
	mux.HandleFunc("/stalling", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		panic(http.ErrAbortHandler) // a clean end could reach the client before its own timeout does
	})
	return mux
}

func TestLiveGuard(t *testing.T) {
	live := liveOn(t, site())
	for _, url := range []string{"https://example.com/ok", "https://example.com/go?/ok"} {
		if body, err := live.Fetch(t.Context(), Request{URL: url}); string(body) != "ok" {
			t.Errorf("%s: got %q, %v", url, body, err)
		}
	}
	for url, want := range map[string]string{
		"http://example.com/ok":                                 "not an https URL",
		"a2aregistry:17":                                        "not an https URL",
		"https://user:secret@example.com/ok":                    "without credentials",
		"https://private.example.com/ok":                        "not a public address",
		"https://mixed.example.com/ok":                          "not a public address",
		"https://[::ffff:10.0.0.1]/ok":                          "not a public address",
		"https://example.com/go?http://example.com/ok":          "not an https URL",
		"https://example.com/go?https://private.example.com/ok": "not a public address",
		"https://rebinding.example.com/go?/ok":                  `com/ok": rebinding.example.com is not a public address`,
		"https://nowhere.example.com/ok":                        "has no address",
		"https://other.example/ok":                              "certificate",
		"https://example.com/loop":                              "more than 5 redirects",
		"https://example.com/absent":                            "HTTP status 404",
		"https://example.com/inflating":                         "larger than 1 MiB",
	} {
		if _, err := live.Fetch(t.Context(), Request{URL: url}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
	if live.transport.Proxy != nil {
		t.Error("a proxy would connect in the guard's place")
	}
}

func TestLiveGivesUpOnAStalledBody(t *testing.T) {
	live := liveOn(t, site())
	live.client.Timeout /= 100
	if _, err := live.Fetch(t.Context(), Request{URL: "https://example.com/stalling"}); err == nil || !strings.Contains(err.Error(), "Timeout") {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestLiveProbe(t *testing.T) {
	card := signedCard(sign(key, `{"alg":"EdDSA","jku":"https://example.com/keys"}`, bySpec))
	live := liveOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{"/card": card, "/keys": string(keySet.Body)}[r.URL.Path])
	}))
	expect(t, probeTwice(t, Subject{"https://example.com/card", hashOf([]byte(card)), verified}, live), CanFail, "")
}

func TestPublicAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: publicAddress + " ::ffff:" + publicAddress + " 100.128.0.1 172.32.0.1 2a00::1",
		false: "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.168.0.1 198.18.0.1 224.0.0.1 " +
			"240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::a00:1 2001::1 2002:a00:1:: 2a00::1%eth0 fc00::1 fe80::1 fec0::1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want public %t", address, want)
			}
		}
	}
}
