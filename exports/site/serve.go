package site

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"almanac/exports/folder"
	"almanac/internal/manifest"
)

// Serve serves an export on loopback until ctx ends. ready is told its address.
func Serve(ctx context.Context, dir string, port uint16, ready func(address string) error) error {
	s := &server{dir: dir}
	if _, err := s.current(); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	web := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := ready("http://" + listener.Addr().String() + "/"); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// server gives out only what the manifest lists: any page in the user's browser can ask it.
type server struct {
	dir string

	mutex    sync.Mutex
	manifest *manifest.Manifest
	readAt   time.Time
}

// current reads the manifest again whenever an export has replaced it.
func (s *server) current() (*manifest.Manifest, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	info, err := os.Stat(filepath.Join(s.dir, manifest.Name))
	if err != nil {
		return nil, folder.ErrNoExport(s.dir)
	}
	if s.manifest == nil || !info.ModTime().Equal(s.readAt) {
		if s.manifest, err = folder.ReadExport(s.dir); err != nil {
			return nil, err
		}
		s.readAt = info.ModTime()
	}
	return s.manifest, nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := (&url.URL{Host: r.Host}).Hostname() // a browser leaves out port 80
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		http.Error(w, "ask for localhost", http.StatusMisdirectedRequest)
		return
	}
	for _, header := range responseHeaders {
		w.Header().Set(header.name, header.value)
	}
	path := strings.TrimPrefix(r.URL.Path, "/")
	if path == "" {
		path = "index.html"
	}
	m, err := s.current()
	if err != nil {
		http.Error(w, "the export cannot be read", http.StatusServiceUnavailable)
		return
	}
	switch _, isListed := m.Find(path); {
	case r.Method == http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "the export is read-only", http.StatusMethodNotAllowed)
	case !isListed && path != manifest.Name:
		s.notFound(w, r, m)
	default:
		s.send(w, r, path)
	}
}

func (s *server) send(w http.ResponseWriter, r *http.Request, path string) {
	file, err := os.OpenInRoot(s.dir, path)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	http.ServeContent(w, r, path, time.Time{}, file)
}

// notFound answers with the page that a static host would send. An export of an earlier release has none.
func (s *server) notFound(w http.ResponseWriter, r *http.Request, m *manifest.Manifest) {
	file, _ := m.Find("404.html")
	page, err := os.OpenInRoot(s.dir, file.Path)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer page.Close()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	_, _ = io.Copy(w, page) // the status is sent, and says all that can be said
}

// responseHeaders go on every answer, here and, through the file _headers, on a static host.
var responseHeaders = []struct{ name, value string }{
	{"Access-Control-Allow-Origin", "*"},
	{"Access-Control-Allow-Headers", "Range"},
	{"Access-Control-Expose-Headers", "Accept-Ranges, Content-Length, Content-Range"},
	{"X-Content-Type-Options", "nosniff"},
	{"Cache-Control", "no-cache"},
}

func headersFile() []byte {
	file := []byte("/*\n")
	for _, header := range responseHeaders {
		file = fmt.Appendf(file, "  %s: %s\n", header.name, header.value)
	}
	return file
}
