package source

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/internal/hub"
	"almanac/internal/wire"
)

// dataset is a dataset on the Hub, or a part of one.
type dataset struct {
	address hub.Address
	connect func() (*hub.Client, error)
}

// hubFetch is one reading of a dataset, at one commit.
type hubFetch struct {
	dataset
	Request
	client   *hub.Client
	commit   string
	isPublic bool
	listing  []hub.Entry
	// noted is what the listing shows without a download.
	noted Found
}

func (d dataset) Fetch(ctx context.Context, r Request) (Found, error) {
	s := &hubFetch{dataset: d, Request: r}
	if err := s.list(ctx); err != nil {
		return Found{}, err
	}
	found, err := s.read(ctx)
	found.Add(s.noted)
	return found, err
}

// read takes two rounds: the documents that are wanted, and then the capsules of those among them whose batches are.
func (s *hubFetch) read(ctx context.Context) (Found, error) {
	if len(s.listing) == 1 && archiveName.MatchString(s.listing[0].Path) {
		files, err := s.download(ctx, s.listing)
		if err != nil {
			return Found{}, err
		}
		return findInArchive(files[0], s.Scratch)
	}
	files, err := s.download(ctx, s.documents())
	if err != nil {
		return Found{}, err // they stay on disk, for the next try
	}
	found, err := find(files)
	if err != nil {
		return Found{}, err
	}
	capsules, unreachable := s.download(ctx, s.capsules(found.Documents))
	found, err = find(append(files, capsules...))
	return found, errors.Join(unreachable, err)
}

func (s *hubFetch) list(ctx context.Context) (err error) {
	if s.client, err = s.connect(); err != nil {
		return err
	}
	revision, err := s.client.Revision(ctx, s.address.Repo, s.address.Revision)
	if err != nil {
		return err
	}
	s.commit, s.isPublic = revision.Commit, revision.IsOpen() || s.ShowSubjects
	s.noted.Commits = []Commit{{Address: s.address.String(), ID: s.commit, IsPublic: revision.IsOpen()}}
	if s.listing, err = s.client.Tree(ctx, s.address.Repo, s.commit, s.address.Path); err != nil {
		return err
	}
	// One signed file is of no use without its neighbours.
	if len(s.listing) == 1 && s.listing[0].Path == s.address.Path && isWanted(path.Base(s.address.Path)) {
		folder := strings.TrimSuffix(path.Dir(s.address.Path), ".")
		s.listing, err = s.client.Tree(ctx, s.address.Repo, s.commit, folder)
		s.listing = slices.DeleteFunc(s.listing, func(e hub.Entry) bool {
			return path.Dir(e.Path) != path.Dir(s.address.Path) || !slices.Contains(familyOf(path.Base(s.address.Path)), path.Base(e.Path))
		})
	}
	return err
}

// documents picks the files that may be new records or indexes, with the sidecars beside them.
func (s *hubFetch) documents() (entries []hub.Entry) {
	isListed := func(name string) bool {
		_, found := slices.BinarySearchFunc(s.listing, name, func(e hub.Entry, name string) int { return strings.Compare(e.Path, name) })
		return found
	}
	folders := map[string]bool{}
	for _, e := range s.listing {
		base := path.Base(e.Path)
		isSigned := isListed(strings.TrimSuffix(e.Path, ".json") + ".signed.json")
		isCandidate := isSigned || base == "record.json" || base == "index.json" || strings.Contains(base, ".superseded-")
		switch {
		case !isCandidate || isSidecar(base) || !strings.HasSuffix(base, ".json"):
		case !s.Wants.WantsDocument(e.Hash, s.isPublic):
			s.noted.Unwanted++
		case e.Size > wire.MaxDocumentBytes:
			s.noted.Oversized = append(s.noted.Oversized, s.nameOf(e))
		default:
			entries, folders[path.Dir(e.Path)] = append(entries, e), true
		}
	}
	for _, e := range s.listing {
		if folders[path.Dir(e.Path)] && isSidecar(path.Base(e.Path)) && e.Size <= wire.MaxDocumentBytes {
			entries = append(entries, e)
		}
	}
	return entries
}

// capsules picks the files beside the records that want them. Files that hold
// many batches are taken only if some record has none of its own.
func (s *hubFetch) capsules(documents []*Document) (entries []hub.Entry) {
	limits := map[string]int64{}
	for _, d := range documents {
		if record, _ := d.Record(nil); d.Role == Record && s.Wants.WantsBatch(record.Root.String(), s.isPublic) { // unverified: it only guides the download
			limits[path.Dir(d.Name)] = record.File.InflationLimit()
		}
	}
	var loose []hub.Entry
	served := map[string]bool{}
	for _, e := range s.listing {
		base, folder := path.Base(e.Path), path.Dir(s.nameOf(e))
		limit, isWanted := limits[folder]
		switch {
		case isWanted && strings.HasPrefix(base, "capsules.") && capsulesName.MatchString(base):
			if served[folder] = true; e.Size <= limit {
				entries = append(entries, e)
			} else {
				s.noted.Oversized = append(s.noted.Oversized, s.nameOf(e))
			}
		case isWanted && base == "leaves.json", e.Path == s.address.Path && capsulesName.MatchString(base),
			strings.Contains(base, "capsule") && capsulesName.MatchString(base) && base != "capsules.jsonl.gz":
			loose = append(loose, e)
		}
	}
	if len(served) < len(limits) || len(documents)+s.noted.Unwanted == 0 {
		entries = append(entries, loose...)
	}
	return entries
}

func (s *hubFetch) nameOf(e hub.Entry) string {
	return hub.Address{Repo: s.address.Repo, Revision: s.commit, Path: e.Path}.String()
}

// download gives the files that arrived whole, even if others did not.
func (s *hubFetch) download(ctx context.Context, entries []hub.Entry) (files []File, err error) {
	var total int64
	for _, e := range entries {
		total += e.Size
	}
	bar := s.Progress.Bytes("fetching "+s.address.Repo.String(), total)
	defer bar.Done()
	files = make([]File, len(entries))
	downloads, downloading := errgroup.WithContext(ctx)
	downloads.SetLimit(downloadsAtOnce)
	for i, e := range entries {
		downloads.Go(func() error {
			f := File{Name: s.nameOf(e), Path: filepath.Join(s.Downloads, e.Path), IsPublic: s.isPublic}
			err := s.client.Download(downloading, s.address.Repo, s.commit, e, f.Path, bar.Add)
			if err == nil {
				files[i] = f
			}
			return err
		})
	}
	err = downloads.Wait()
	return slices.DeleteFunc(files, func(f File) bool { return f == File{} }), err
}
