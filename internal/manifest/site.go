package manifest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"almanac/internal/fetch"
	"almanac/internal/progress"
)

// Site is an export on a web server.
type Site struct {
	client *fetch.Client
	base   *url.URL
}

// OpenSite takes the address of an export's folder, or of a page in it.
func OpenSite(address string, o fetch.Options) (Site, error) {
	at, err := url.Parse(address)
	if err != nil || at.Host == "" || at.User != nil {
		return Site{}, errors.New("wanted a site's address without a password, such as https://example.org/almanac")
	}
	if at.Scheme != "https" && !fetch.IsLoopback(at) {
		return Site{}, fmt.Errorf("found %s, wanted https://: plain http is for loopback only", address)
	}
	folder := path.Clean("/" + at.Path)
	if path.Ext(folder) == ".html" || path.Base(folder) == Name {
		folder = path.Dir(folder)
	}
	o.OnlyHTTPS = true
	return Site{fetch.New(o), &url.URL{Scheme: at.Scheme, Host: at.Host, Path: folder}}, nil
}

// Download copies the site's manifest into dir, with the listed files that wanted takes. One that the
// site lacks is left for Check to find missing. Without a manifest, the error is ErrForeign.
func (s Site) Download(ctx context.Context, dir string, wanted func(m *Manifest, path string) bool, display progress.Display) error {
	address := s.base.JoinPath(Name).String()
	answer, err := s.client.Get(ctx, address, maxBytes)
	switch {
	case err != nil:
		return err
	case answer.Status == http.StatusNotFound || answer.Status == http.StatusForbidden: // a bucket says so of a file that it lacks
		return ErrForeign
	case !answer.OK():
		return &fetch.StatusError{URL: address, Response: answer}
	}
	m, err := Parse(address, answer.Body)
	if err != nil {
		return err
	}
	var files []File
	var total int64
	for _, file := range m.Files {
		if wanted(m, file.Path) {
			files, total = append(files, file), total+file.Size
		}
	}
	bar := display.Bytes("fetching "+s.base.String(), total)
	defer bar.Done()
	downloads, downloading := errgroup.WithContext(ctx)
	downloads.SetLimit(8)
	for _, file := range files {
		downloads.Go(func() error { return s.save(downloading, file, dir, bar.Add) })
	}
	if err := downloads.Wait(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, Name), answer.Body, 0o644)
}

// slack lets a file that has grown arrive whole, so that Check can name it.
const slack = 1 << 20

func (s Site) save(ctx context.Context, file File, dir string, add func(int64)) error {
	at := *s.base
	at.Path = path.Join(at.Path, file.Path)
	err := s.client.Download(ctx, fetch.Download{
		URL: at.String(), Path: filepath.Join(dir, file.Path), Limit: file.Size + slack, Check: func(string) error { return nil }, Progress: add,
	})
	if status := new(fetch.StatusError); errors.As(err, &status) && status.Response.Status == http.StatusNotFound {
		return nil
	}
	return err
}
