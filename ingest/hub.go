package ingest

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/internal/hub"
	"almanac/internal/wire"
)

// hubSource is a dataset at one commit.
type hubSource struct {
	*loader
	client   *hub.Client
	address  hub.Address
	commit   string
	isPublic bool
	dir      string
	listing  []hub.Entry
}

// fetchHub reads in two rounds: the documents that are not held, and then the
// capsules of those among them whose batches are wanted.
func (l *loader) fetchHub(ctx context.Context, source, dir string) (finds, error) {
	s := &hubSource{loader: l, dir: dir}
	if err := s.open(ctx, source); err != nil {
		return finds{}, err
	}
	if len(s.listing) == 1 && archiveName.MatchString(s.listing[0].Path) {
		files, err := s.download(ctx, s.listing)
		if err != nil {
			return finds{}, err
		}
		return l.openArchive(files[0])
	}
	entries, settled := s.documents()
	files, err := s.download(ctx, entries)
	if err != nil {
		return finds{}, err // they stay on disk, for the next try
	}
	documents, err := findDownloaded(slices.Clone(files))
	if err != nil {
		return finds{}, err
	}
	capsules, unreachable := s.download(ctx, s.capsules(documents.documents, settled))
	found, err := findDownloaded(append(files, capsules...))
	found.settled = settled
	return found, errors.Join(unreachable, err)
}

func (s *hubSource) open(ctx context.Context, source string) (err error) {
	if s.address, err = hub.ParseAddress(source); err != nil {
		return err
	}
	if s.client, err = s.Remote.Hub(); err != nil {
		return err
	}
	revision, err := s.client.Revision(ctx, s.address.Repo, s.address.Revision)
	if err != nil {
		return err
	}
	s.commit, s.isPublic = revision.Commit, revision.IsOpen() || s.ShowSubjects
	if s.listing, err = s.client.Tree(ctx, s.address.Repo, s.commit, s.address.Path); err != nil {
		return err
	}
	// One signed file is of no use without its neighbours.
	if len(s.listing) == 1 && s.listing[0].Path == s.address.Path && isWanted(path.Base(s.address.Path)) {
		folder := strings.TrimSuffix(path.Dir(s.address.Path), ".")
		if s.listing, err = s.client.Tree(ctx, s.address.Repo, s.commit, folder); err != nil {
			return err
		}
		s.listing = slices.DeleteFunc(s.listing, func(e hub.Entry) bool {
			return path.Dir(e.Path) != path.Dir(s.address.Path) || !slices.Contains(familyOf(path.Base(s.address.Path)), path.Base(e.Path))
		})
	}
	return s.db.Exec(ctx, `
		INSERT INTO store.sources SELECT $1, $2, $3, $4
		WHERE NOT EXISTS (FROM store.sources WHERE address = $1 AND commit = $2 AND is_public = $3)`,
		s.address.String(), s.commit, revision.IsOpen(), s.db.Options.Clock())
}

// documents picks the files that may be new records or indexes, with the sidecars beside them.
func (s *hubSource) documents() (entries []hub.Entry, settled int) {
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
		case s.held.isSettled(s.held.documents[e.Hash], s.isPublic):
			settled++
		case e.Size > wire.MaxDocumentBytes:
			s.oversized = append(s.oversized, s.nameOf(e))
		default:
			entries, folders[path.Dir(e.Path)] = append(entries, e), true
		}
	}
	for _, e := range s.listing {
		if folders[path.Dir(e.Path)] && isSidecar(path.Base(e.Path)) && e.Size <= wire.MaxDocumentBytes {
			entries = append(entries, e)
		}
	}
	return entries, settled
}

// capsules picks the files beside the records that want them. Files that hold
// many batches are taken only if some record has none of its own.
func (s *hubSource) capsules(documents []*document, settled int) (entries []hub.Entry) {
	limits := map[string]int64{}
	for _, d := range documents {
		if record, _ := d.Record(nil); d.role == recordRole && s.held.wants(record.Root.String(), s.isPublic) { // unverified: it only guides the download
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
				s.oversized = append(s.oversized, s.nameOf(e))
			}
		case isWanted && base == "leaves.json", e.Path == s.address.Path && capsulesName.MatchString(base),
			strings.Contains(base, "capsule") && capsulesName.MatchString(base) && base != "capsules.jsonl.gz":
			loose = append(loose, e)
		}
	}
	if len(served) < len(limits) || len(documents)+settled == 0 {
		entries = append(entries, loose...)
	}
	return entries
}

func (s *hubSource) nameOf(e hub.Entry) string {
	return hub.Address{Repo: s.address.Repo, Revision: s.commit, Path: e.Path}.String()
}

// download gives the files that arrived whole, even if others did not.
func (s *hubSource) download(ctx context.Context, entries []hub.Entry) (files []file, err error) {
	var total int64
	for _, e := range entries {
		total += e.Size
	}
	bar := s.Progress.Bytes("fetching "+s.address.Repo.String(), total)
	defer bar.Done()
	var mutex sync.Mutex
	downloads, downloading := errgroup.WithContext(ctx)
	downloads.SetLimit(downloadsAtOnce)
	for _, e := range entries {
		downloads.Go(func() error {
			f := file{name: s.nameOf(e), path: filepath.Join(s.dir, e.Path), isPublic: s.isPublic}
			if err := s.client.Download(downloading, s.address.Repo, s.commit, e, f.path, bar.Add); err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			files = append(files, f)
			return nil
		})
	}
	err = downloads.Wait()
	return files, err
}
