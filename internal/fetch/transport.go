package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// UserAgent names this program in every request.
const UserAgent = "almanac (archive of signed measurement capsules)"

// transport sees each hop of a request. The token is added here, hop by hop,
// because net/http would forward a header to subdomains and other ports.
type transport struct {
	pool          *http.Transport
	silence       time.Duration
	origin, token string
}

func newTransport(silence time.Duration) transport {
	const connectLimit = 15 * time.Second
	return transport{silence: silence, pool: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectLimit}).DialContext,
		TLSHandshakeTimeout: connectLimit,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true, // a gzipped file must arrive as it is stored
	}}
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	watchdog := time.AfterFunc(t.silence, func() { cancel(fmt.Errorf("no data for %v", t.silence)) })
	alive := func() { watchdog.Reset(t.silence) }
	finish := func() { watchdog.Stop(); cancel(nil) }

	request = request.Clone(ctx)
	request.Header.Set("User-Agent", UserAgent)
	if t.token != "" && Origin(request.URL.String()) == t.origin {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	if request.ContentLength > 0 {
		request.Body = watchedBody{request.Body, alive, func() {}}
	}
	answer, err := t.pool.RoundTrip(request)
	if err != nil {
		finish()
		return nil, err
	}
	alive()
	answer.Body = watchedBody{answer.Body, alive, finish}
	if _, err := url.Parse(answer.Header.Get("Location")); err != nil {
		answer.Body.Close()
		return nil, errors.New("redirected to a malformed address") // net/http would quote it, query and all
	}
	return answer, nil
}

// watchedBody reports each read and its closing.
type watchedBody struct {
	io.ReadCloser
	onRead, onClose func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	defer b.onRead()
	return b.ReadCloser.Read(p)
}

func (b watchedBody) Close() error {
	defer b.onClose()
	return b.ReadCloser.Close()
}

// Origin returns the scheme, host and port of an http or https address, in one
// spelling, or "" for anything else.
func Origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return ""
	}
	usualPort, ok := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	if !ok {
		return ""
	}
	return parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), usualPort)
}

// IsLoopback reports whether an address is on this machine.
func IsLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is no loopback address
	return address.Hostname() == "localhost" || ip.IsLoopback()
}

// redact drops the parts of an address that may be secret.
func redact(address string) string {
	address, _, _ = strings.Cut(address, "?")
	parsed, err := url.Parse(address)
	if err != nil {
		return "(a malformed address)"
	}
	parsed.User, parsed.Fragment = nil, ""
	return parsed.String()
}
