package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/internal/fetch"
	"almanac/internal/manifest"
	"almanac/internal/wire"
)

// siteAttempts is how often a publication may be replaced under us before we give up.
const siteAttempts = 4

// site is a site laid out like the publisher's.
type site struct {
	client   *fetch.Client
	base     *url.URL
	isPublic bool
}

func openSite(address string, remote Remote) (Source, error) {
	base, err := siteBase(address)
	if err != nil {
		return nil, err
	}
	remote.HTTP.RefuseRedirects = true // leave to show subjects must not pass to another host
	isPublishers := fetch.Origin(address) == fetch.Origin(cmp.Or(remote.Site, PublisherSite))
	return site{client: fetch.New(remote.HTTP), base: base, isPublic: isPublishers}, nil
}

// siteFetch is one reading of a site.
type siteFetch struct {
	site
	Request
	// tree is the folder of the index, below base.
	tree string

	mutex sync.Mutex
	// whole holds the batches that came exactly as some index listed them.
	whole     map[wire.Hash]*Document
	oversized []string
}

// errReplaced means that a file is not the one that the index lists.
var errReplaced = errors.New("not the file that the index lists")

func (at site) Fetch(ctx context.Context, r Request) (Found, error) {
	at.isPublic = at.isPublic || r.ShowSubjects
	s := &siteFetch{site: at, Request: r, whole: map[wire.Hash]*Document{}}
	found, err := s.read(ctx)
	found.Add(Found{Documents: slices.Collect(maps.Values(s.whole)), Oversized: s.oversized})
	return found, err
}

// read reads the current publication. The site replaces it without notice, so a file
// that disagrees with the index is blamed only if the index is still the same afterwards.
func (s *siteFetch) read(ctx context.Context) (found Found, err error) {
	index, err := s.readIndex(ctx)
	for attempt := 0; err == nil && index != nil; attempt++ {
		// An index that is whole guides the download, whoever signed it.
		claimed, fault := index.Index(nil)
		var doubtful []*Document
		if refusal, _ := errors.AsType[*wire.Fault](fault); refusal.Retry {
			doubtful, err = s.readBatches(ctx, &claimed)
			found.Documents = append(found.Documents, index)
		} else {
			doubtful = []*Document{index}
		}
		if err != nil || len(doubtful) == 0 {
			return found, err
		}
		again, err := s.readIndex(ctx)
		switch {
		case err != nil:
			return found, err
		case again == nil || bytes.Equal(again.Document, index.Document) && bytes.Equal(again.Sidecar, index.Sidecar):
			found.Documents = append(found.Documents, slices.DeleteFunc(doubtful, func(d *Document) bool { return d == nil })...)
			return found, nil
		case attempt == siteAttempts:
			return found, fmt.Errorf("%s keeps replacing its publication; try again in a few minutes", s.base)
		}
		index = again
	}
	return found, err
}

// siteBase reads a site's address, be it of the host, the folder, latest.json or the index.
func siteBase(source string) (*url.URL, error) {
	address, err := url.Parse(source)
	if err != nil || address.Host == "" || address.User != nil || address.RawQuery != "" {
		return nil, errors.New("wanted a site's address without a password or query, such as " + PublisherSite)
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme != "https" && address.Hostname() != "localhost" && !ip.IsLoopback() {
		return nil, fmt.Errorf("found %s, wanted https://: plain http is for loopback only", source)
	}
	folder := address.Path
	for _, suffix := range []string{"/", "/latest.json", "/index.json", "/v0.2"} {
		folder = strings.TrimSuffix(folder, suffix)
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: folder + "/"}, nil
}

// isUnpublished tells a page from a file: the site answers unknown paths with HTML and status 200.
func isUnpublished(status int, start []byte) bool {
	isPage := bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("<"))
	return status == http.StatusNotFound || status == http.StatusGone || status == http.StatusOK && isPage
}

// get gives nil for a file that is not published.
func (s *siteFetch) get(ctx context.Context, address *url.URL) ([]byte, error) {
	response, err := s.client.Get(ctx, address.String(), wire.MaxDocumentBytes)
	switch {
	case s.isOversized(err, address):
		return nil, nil
	case err != nil:
		return nil, err
	case isUnpublished(response.Status, response.Body):
		return nil, nil
	case !response.OK():
		return nil, fmt.Errorf("%s answered with status %d; try again later", address, response.Status)
	}
	return response.Body, nil
}

func (s *siteFetch) isOversized(err error, address *url.URL) bool {
	_, isTooLarge := errors.AsType[*fetch.TooLargeError](err)
	if isTooLarge {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.oversized = append(s.oversized, address.String())
	}
	return isTooLarge
}

// getSigned gives nil unless both the document and its sidecar are published.
func (s *siteFetch) getSigned(ctx context.Context, folder *url.URL, r Role) (_ *Document, err error) {
	address, sidecar := folder.JoinPath(string(r)+".json"), folder.JoinPath(string(r)+".signed.json")
	d := &Document{Signed: wire.Signed{Name: address.String(), SidecarName: sidecar.String()}, Role: r, IsPublic: s.isPublic}
	if d.Document, err = s.get(ctx, address); d.Document == nil {
		return nil, err
	}
	if d.Sidecar, err = s.get(ctx, sidecar); d.Sidecar == nil {
		return nil, err
	}
	return d, nil
}

func (s *siteFetch) readIndex(ctx context.Context) (*Document, error) {
	folders := []*url.URL{s.base}
	if s.base.Path == "/" {
		folders = []*url.URL{s.base.JoinPath("measurement-capsules/"), s.base}
	}
	for _, folder := range folders {
		latest, err := s.get(ctx, folder.JoinPath("latest.json"))
		if err != nil {
			return nil, err
		}
		// The pointer is absolute on the publisher's site, and so wrong on any copy: only its last folder counts.
		if s.tree = path.Base(path.Dir(member(latest, "index"))); !treeName.MatchString(s.tree) {
			s.tree = "v0.2"
		}
		index, err := s.getSigned(ctx, folder.JoinPath(s.tree), Index)
		if err != nil || index != nil {
			s.base = folder
			return index, err
		}
	}
	return nil, nil
}

var treeName = regexp.MustCompile(`^v[0-9.]+$`)

// readBatches fetches the wanted batches. It gives those that did not come as
// listed, with nil for each that is not published.
func (s *siteFetch) readBatches(ctx context.Context, index *wire.Index) (doubtful []*Document, err error) {
	wanted := slices.DeleteFunc(slices.Clone(index.Batches), func(b wire.IndexEntry) bool {
		return !s.Wants.WantsBatch(b.Root.String(), s.isPublic) || s.whole[b.Root] != nil
	})
	bar := s.Progress.Count("fetching from "+s.base.Host, int64(len(wanted)))
	defer bar.Done()
	// One batch that fails must not stop the others: tomorrow they are gone.
	var downloads errgroup.Group
	downloads.SetLimit(downloadsAtOnce)
	for _, batch := range wanted {
		downloads.Go(func() error {
			defer bar.Add(1)
			d, isWhole, err := s.readBatch(ctx, batch, index.Slug(batch))
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if isWhole {
				s.whole[batch.Root] = d
			} else {
				doubtful = append(doubtful, d)
			}
			return err
		})
	}
	err = downloads.Wait()
	return doubtful, err
}

var slugName = regexp.MustCompile(`^\w[\w.-]*$`)

func (s *siteFetch) readBatch(ctx context.Context, listed wire.IndexEntry, slug string) (d *Document, isWhole bool, err error) {
	if !slugName.MatchString(slug) {
		return nil, false, nil
	}
	folder := s.base.JoinPath(s.tree, slug)
	if d, err = s.getSigned(ctx, folder, Record); d == nil {
		return nil, false, err
	}
	record, _ := d.Record(nil) // unverified: it only guides the download
	address := folder.JoinPath("capsules.jsonl.gz")
	f := File{Name: address.String(), Path: filepath.Join(s.Downloads, wire.Sum(d.Document).String()), IsPublic: s.isPublic}
	isServed, isExact, err := s.download(ctx, address, f.Path, record.File)
	if isServed {
		d.Capsules = []File{f}
	}
	isListed := wire.Sum(d.Document) == listed.RecordSHA256 && member(d.Sidecar, "payload.artifact.sha256") == listed.RecordSHA256.String()
	return d, isListed && isExact, err
}

// download resumes and checks a capsules file. Other bytes than the signed ones
// are fetched again, and if they come again they are left for verification to
// judge: a re-saved file is still the batch.
func (s *siteFetch) download(ctx context.Context, address *url.URL, target string, signed wire.CapsulesFile) (isServed, isExact bool, err error) {
	var previous wire.Hash
	isPage := false
	check := func(path string) error {
		hash, err := manifest.HashFile(path)
		if isExact = hash == signed.SHA256; err != nil || isExact {
			return err
		}
		start, err := ReadDocument(path)
		if isPage = isUnpublished(http.StatusOK, start); err != nil || hash == previous {
			return err
		}
		previous = hash
		return errReplaced
	}
	err = s.client.Download(ctx, fetch.Download{URL: address.String(), Path: target, Limit: signed.InflationLimit(), Check: check})
	refused, isRefused := errors.AsType[*fetch.StatusError](err)
	if isPage && !isExact || isRefused && isUnpublished(refused.Response.Status, nil) || s.isOversized(err, address) {
		return false, false, nil
	}
	return err == nil, isExact, err
}
