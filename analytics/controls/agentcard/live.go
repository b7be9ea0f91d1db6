package agentcard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

const (
	fetchTimeout   = 15 * time.Second // for one document, redirects and body included
	connectTimeout = 5 * time.Second  // for one address, so that the next gets a turn
	maxRedirects   = 5
)

// Live is a Source that fetches URLs written by strangers: over https only, from
// public addresses only, through no proxy, and bounded in size and time.
type Live struct {
	client    *http.Client
	transport *http.Transport
	resolve   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial      func(ctx context.Context, network, address string) (net.Conn, error)
}

// NewLive returns a Live that uses the system's resolver and certificates.
func NewLive() *Live {
	l := &Live{resolve: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: connectTimeout}).DialContext}
	// Proxy stays nil: a proxy would make the connection that connect must vet.
	l.transport = &http.Transport{
		DialContext:            l.connect,
		DisableKeepAlives:      true,
		TLSHandshakeTimeout:    fetchTimeout,
		MaxResponseHeaderBytes: 64 << 10,
	}
	l.client = &http.Client{
		Transport: l.transport,
		Timeout:   fetchTimeout,
		CheckRedirect: func(request *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fmt.Errorf("more than %d redirects", maxRedirects)
			}
			return requireHTTPS(request)
		},
	}
	return l
}

// Fetch implements Source.
func (l *Live) Fetch(ctx context.Context, request Request) ([]byte, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return nil, err
	}
	if err := requireHTTPS(get); err != nil {
		return nil, err
	}
	get.Header.Set("Accept", "application/json")
	get.Header.Set("User-Agent", "almanac-probe")
	response, err := l.client.Do(get)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	return readDocument(response.Body)
}

func requireHTTPS(request *http.Request) error {
	if request.URL.Scheme != "https" || request.URL.User != nil {
		return errors.New("not an https URL without credentials")
	}
	return nil
}

// connect makes every connection, those of redirects too. It dials the very
// addresses it vetted, so a name cannot change its answer in between.
func (l *Live) connect(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := l.resolve(ctx, "ip", host)
	if err != nil {
		// The resolver's own message names this machine's name server.
		return nil, fmt.Errorf("%s does not resolve", host)
	}
	if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isPublic(a) }) {
		return nil, fmt.Errorf("%s is not a public address", host)
	}
	err = fmt.Errorf("%s has no address", host)
	for _, a := range addresses[:min(len(addresses), 4)] {
		var conn net.Conn
		if conn, err = l.dial(ctx, network, net.JoinHostPort(a.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// reserved holds the special-purpose ranges that netip takes for global.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),       // this network
		netip.MustParsePrefix("100.64.0.0/10"),   // carrier-grade NAT
		netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),    // documentation
		netip.MustParsePrefix("192.88.99.0/24"),  // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),   // benchmarking
		netip.MustParsePrefix("198.51.100.0/24"), // documentation
		netip.MustParsePrefix("203.0.113.0/24"),  // documentation
		netip.MustParsePrefix("240.0.0.0/4"),     // future use
		netip.MustParsePrefix("2001::/23"),       // protocol assignments, Teredo among them
		netip.MustParsePrefix("2001:db8::/32"),   // documentation
		netip.MustParsePrefix("2002::/16"),       // 6to4, which can wrap a private address
		netip.MustParsePrefix("3fff::/20"),       // documentation
	}
)

func isPublic(a netip.Addr) bool {
	a = a.Unmap()
	return a.IsGlobalUnicast() && !a.IsPrivate() && (a.Is4() || globalIPv6.Contains(a)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(a) })
}
