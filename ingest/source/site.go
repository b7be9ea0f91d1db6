package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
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
	remote.HTTP.OnlyHTTPS = true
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
	found Found
	// isTaken holds the roots of the batches that came exactly as their records say.
	isTaken map[wire.Hash]bool
}

// errReplaced means that a file is not the one that its record names.
var errReplaced = errors.New("not the file that its record names")

func (at site) Fetch(ctx context.Context, r Request) (Found, error) {
	at.isPublic = at.isPublic || r.ShowSubjects
	earlier, unreadable := inbox(r.Inbox).documents()
	s := &siteFetch{site: at, Request: r, found: Found{Documents: earlier}, isTaken: map[wire.Hash]bool{}}
	err := s.read(ctx)
	return s.found, errors.Join(unreadable, err)
}

// read reads the current publication. The site replaces it without notice, so files
// that disagree with each other are taken only if the index is still the same afterwards.
func (s *siteFetch) read(ctx context.Context) error {
	index, err := s.readIndex(ctx)
	for attempt := 0; err == nil && index != nil; attempt++ {
		doubtful, isAsListed, failure := s.readBatches(ctx, index)
		if index.isWhole() {
			failure = errors.Join(failure, s.take(index))
		} else {
			doubtful, isAsListed = append(doubtful, index), false
		}
		if failure != nil || isAsListed {
			return errors.Join(failure, s.take(doubtful...))
		}
		again, err := s.readIndex(ctx)
		if again == nil || bytes.Equal(again.Document, index.Document) && bytes.Equal(again.Sidecar, index.Sidecar) {
			return errors.Join(err, s.take(doubtful...))
		}
		if attempt == siteAttempts {
			return fmt.Errorf("%s keeps replacing its publication; try again in a few minutes", s.base)
		}
		index = again
	}
	return err
}

// isWhole reports whether the document is the one that its sidecar names, whoever signed that.
func (d *Document) isWhole() bool {
	return member(d.Sidecar, "payload.artifact.sha256") == wire.Sum(d.Document).String()
}

// take adds documents to what was found, even if the inbox cannot hold them.
func (s *siteFetch) take(documents ...*Document) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, d := range documents {
		s.found.Documents = append(s.found.Documents, d)
		err = errors.Join(err, inbox(s.Inbox).put(d))
	}
	return err
}

// siteBase reads a site's address, be it of the host, the folder, latest.json or the index.
func siteBase(source string) (*url.URL, error) {
	address, err := url.Parse(source)
	if err != nil || address.Host == "" || address.User != nil || address.RawQuery != "" {
		return nil, errors.New("wanted a site's address without a password or query, such as " + PublisherSite)
	}
	if address.Scheme != "https" && !fetch.IsLoopback(address) {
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
		s.found.Oversized = append(s.found.Oversized, address.String())
	}
	return isTooLarge
}

// getSigned gives nil unless the document is published. Its sidecar may not be.
func (s *siteFetch) getSigned(ctx context.Context, folder *url.URL, r Role) (_ *Document, err error) {
	address, sidecar := folder.JoinPath(string(r)+".json"), folder.JoinPath(string(r)+".signed.json")
	d := &Document{Signed: wire.Signed{Name: address.String(), SidecarName: sidecar.String()}, Role: r, IsPublic: s.isPublic, IsFleeting: true}
	if d.Document, err = s.get(ctx, address); d.Document == nil {
		return nil, err
	}
	if d.Sidecar, err = s.get(ctx, sidecar); err != nil {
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

// claimedBatches reads what it can of an index. Nothing else of it need be right: each batch is signed by itself.
func claimedBatches(index *Document) (claimed wire.Index) {
	for _, batch := range lookUp(index.Document, "batches").Array() {
		entry := wire.IndexEntry{Summary: wire.Summary{Adapter: batch.Get("adapter").Str}}
		// A hash that cannot be read stays zero, which is always wanted and never matches.
		_ = entry.Root.UnmarshalText([]byte(batch.Get("merkle_root").Str))
		_ = entry.RecordSHA256.UnmarshalText([]byte(batch.Get("record_sha256").Str))
		claimed.Batches = append(claimed.Batches, entry)
	}
	return claimed
}

// readBatches takes the wanted batches that come whole, and gives the others that come at all.
func (s *siteFetch) readBatches(ctx context.Context, index *Document) (doubtful []*Document, isAsListed bool, err error) {
	claimed := claimedBatches(index)
	wanted := slices.DeleteFunc(slices.Clone(claimed.Batches), func(b wire.IndexEntry) bool {
		return !s.Wants.WantsBatch(b.Root.String(), s.isPublic) || s.isTaken[b.Root]
	})
	// A folder is read once, even if it is listed twice.
	slices.SortStableFunc(wanted, func(a, b wire.IndexEntry) int { return cmp.Compare(claimed.Slug(a), claimed.Slug(b)) })
	wanted = slices.CompactFunc(wanted, func(a, b wire.IndexEntry) bool { return claimed.Slug(a) == claimed.Slug(b) })
	bar := s.Progress.Count("fetching from "+s.base.Host, int64(len(wanted)))
	defer bar.Done()
	// One batch that fails must not stop the others: tomorrow they are gone.
	var downloads errgroup.Group
	downloads.SetLimit(downloadsAtOnce)
	records, isWhole := make([]*Document, len(wanted)), make([]bool, len(wanted))
	for i, batch := range wanted {
		downloads.Go(func() (err error) {
			defer bar.Add(1)
			if records[i], isWhole[i], err = s.readBatch(ctx, claimed.Slug(batch)); isWhole[i] {
				return s.take(records[i])
			}
			return err
		})
	}
	isAsListed, err = true, downloads.Wait()
	for i, batch := range wanted {
		if isWhole[i] && wire.Sum(records[i].Document) == batch.RecordSHA256 {
			s.isTaken[batch.Root] = true
		} else {
			isAsListed = false
		}
		if !isWhole[i] && records[i] != nil {
			doubtful = append(doubtful, records[i])
		}
	}
	return doubtful, isAsListed, err
}

var slugName = regexp.MustCompile(`^\w[\w.-]*$`)

// unstatedLimit bounds a capsules file whose record does not say how large it is.
const unstatedLimit = 64 << 20

func (s *siteFetch) readBatch(ctx context.Context, slug string) (d *Document, isWhole bool, err error) {
	if !slugName.MatchString(slug) {
		return nil, false, nil
	}
	folder := s.base.JoinPath(s.tree, slug)
	if d, err = s.getSigned(ctx, folder, Record); d == nil {
		return nil, false, err
	}
	record, _ := d.Record(nil) // unverified: it only guides the download
	address := folder.JoinPath("capsules.jsonl.gz")
	name := wire.Sum(append([]byte(slug), d.Document...)).String()
	f := File{Name: address.String(), Path: filepath.Join(s.Downloads, name), IsPublic: s.isPublic}
	isServed, isExact, err := s.download(ctx, address, f.Path, record.File)
	if isServed {
		d.Capsules = []File{f}
	}
	return d, isServed && isExact && d.isWhole(), err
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
	limit := signed.InflationLimit()
	if signed.UncompressedBytes == 0 {
		limit = unstatedLimit
	}
	err = s.client.Download(ctx, fetch.Download{URL: address.String(), Path: target, Limit: limit, Check: check})
	refused, isRefused := errors.AsType[*fetch.StatusError](err)
	if isPage && !isExact || isRefused && isUnpublished(refused.Response.Status, nil) || s.isOversized(err, address) {
		return false, false, nil
	}
	return err == nil, isExact, err
}
