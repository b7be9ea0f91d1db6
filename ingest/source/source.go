// Package source brings signed files to disk, from folders, archives, the
// publisher's site and the Hub. It verifies nothing, and knows no warehouse.
package source

import (
	"context"
	"fmt"
	"strings"

	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/progress"
	"almanac/internal/wire"
)

// Source is a place that has signed files.
type Source interface {
	// Fetch gives what the place has, and may leave out what is not wanted.
	//
	// Every file that it gives is whole, and can be read for as long as the request's
	// folders stand. That holds with an error too: the caller loads what came. It writes
	// only in those folders, stops when ctx ends, and may be repeated after any failure.
	Fetch(ctx context.Context, r Request) (Found, error)
}

// Request says what is wanted of a source, and where it may write.
type Request struct {
	Wants Wants
	// Downloads and Inbox are the source's own, and may not exist yet. Downloads stands until a
	// fetch succeeds, so that the next can resume. Inbox stands until what was found is in the
	// warehouse, and is for what the place may not have tomorrow.
	Downloads, Inbox string
	// Scratch exists, is shared with other sources, and outlives nothing.
	Scratch string
	// ShowSubjects marks all that is found as public.
	ShowSubjects bool
	Progress     progress.Display
}

// Wants says whether a copy would add anything. It does no I/O, and is safe for concurrent use.
type Wants interface {
	WantsBatch(root string, isPublic bool) bool
	// WantsDocument takes a document's SHA-256 or its git name.
	WantsDocument(hash string, isPublic bool) bool
}

// Found is what sources hold.
type Found struct {
	Documents []*Document
	// Loose files may hold capsules, but stand beside no record of their own.
	Loose []File
	// Leaves list the ids of batches, which helps to find them in loose files.
	Leaves []File
	// Oversized names the files that were past their limit, and so were not downloaded.
	Oversized []string
	// Unwanted counts the documents that were left out.
	Unwanted int
	Commits  []Commit
}

// Add joins what was found elsewhere.
func (f *Found) Add(more Found) {
	f.Documents = append(f.Documents, more.Documents...)
	f.Loose = append(f.Loose, more.Loose...)
	f.Leaves = append(f.Leaves, more.Leaves...)
	f.Oversized = append(f.Oversized, more.Oversized...)
	f.Unwanted += more.Unwanted
	f.Commits = append(f.Commits, more.Commits...)
}

// File is a file on disk under the name by which the user knows it.
type File struct {
	Name, Path string
	IsPublic   bool
}

// Role says what a document is.
type Role string

// The roles, as the warehouse stores them.
const (
	Index  Role = "index"
	Record Role = "record"
)

// Document is a record or an index that has not been verified yet.
type Document struct {
	wire.Signed
	Role     Role
	IsPublic bool
	// IsFleeting marks what its source will overwrite, and so is kept even if it is refused.
	IsFleeting bool
	// Capsules are the capsules files beside a record.
	Capsules []File
}

// Commit is the state in which a Hub dataset was read.
type Commit struct {
	Address, ID string
	IsPublic    bool
}

// PublisherSite serves the current publication, and overwrites it daily.
const PublisherSite = "https://councilof.ai/measurement-capsules/"

// downloadsAtOnce is about the network's patience, not the cores.
const downloadsAtOnce = 8

// Remote says how to reach sources that are not on this machine.
type Remote struct {
	// Hub is called only if a source is on the Hub.
	Hub  func() (*hub.Client, error)
	HTTP fetch.Options
	// Site is the publisher's site, the only one whose subjects are shown unasked.
	Site string
}

// DefaultSources are the publisher's two Hub archives and its site.
func (r Remote) DefaultSources() []string {
	return []string{"hf://datasets/csoai/evidence-index/measurement-index", "hf://datasets/csoai/measurement-capsules", r.Site}
}

// IsRemote tells an address from a path.
func IsRemote(address string) bool { return strings.Contains(address, "://") }

// Open gives the source at an address, without touching it.
func Open(address string, remote Remote) (Source, error) {
	switch scheme, _, _ := strings.Cut(strings.ToLower(address), "://"); {
	case !IsRemote(address):
		return local(address), nil
	case scheme == "hf":
		at, err := hub.ParseAddress(address)
		return dataset{address: at, connect: remote.Hub}, err
	case scheme == "http" || scheme == "https":
		return openSite(address, remote)
	default:
		return nil, fmt.Errorf("found a source at %s://, wanted https:// or hf://datasets/OWNER/NAME", scheme)
	}
}
