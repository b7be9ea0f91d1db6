package wire

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// The index schemas that this release reads. 0.3 adds the chain.
const (
	IndexSchema02 = "csoai.measurement-capsule-index/0.2"
	IndexSchema03 = "csoai.measurement-capsule-index/0.3"
)

// Index lists the batches of one publication, new and carried.
type Index struct {
	Schema   string       `json:"schema"`
	AsOf     time.Time    `json:"as_of"`
	Batches  []IndexEntry `json:"batches"`
	Capsules int          `json:"n_capsules_total"`
	// Root covers the ids of all batches; RootOfRoots covers the batches' roots.
	Root        Hash `json:"index_root"`
	RootOfRoots Hash `json:"root_over_batch_merkle_roots"`

	// The chain. A 0.2 index has none, and is number 0.
	Date         string   `json:"date,omitzero"`
	Sequence     int      `json:"chain_seq"`
	PreviousDate string   `json:"prev_date,omitzero"`
	Previous     Hash     `json:"prev_index_sha256,omitzero"`
	PreviousRoot Hash     `json:"prev_index_root,omitzero"`
	GapDays      int      `json:"gap_days"`
	Supersedes   *Reissue `json:"supersedes"`

	// SHA256 identifies the index: days can share a root.
	SHA256 Hash   `json:"-"`
	KeyID  string `json:"-"`
}

// IndexEntry is one batch in an index.
type IndexEntry struct {
	Summary
	RecordSHA256   Hash `json:"record_sha256"`
	CapsulesSHA256 Hash `json:"capsules_sha256,omitzero"`
}

// Reissue names the index of the same day that a new one replaces.
type Reissue struct {
	SHA256 Hash `json:"sha256"`
	Root   Hash `json:"index_root,omitzero"`
}

// Index verifies an index, as far as it can be without its batches and
// neighbours. With an error it still gives what the document claims.
func (s Signed) Index(keys Keys) (Index, error) {
	var index Index
	unreadable := decode(s.Document, &index)
	index.SHA256 = Sum(s.Document)
	if errors.Is(unreadable, ErrDocumentTooLarge) {
		return index, At(s.Name, 0, unreadable)
	}
	payload, keyID, err := s.verify(keys)
	if err != nil {
		return index, err
	}
	index.KeyID, index.AsOf = keyID, index.AsOf.Truncate(time.Microsecond)
	if index.Schema != IndexSchema02 && index.Schema != IndexSchema03 && !index.isOurs() && (unreadable == nil || index.Schema != "") {
		err = unknownSchema(index.Schema, IndexSchema02+" or /0.3")
	}
	if err = cmp.Or(err, unreadable, index.checkSums(payload)); err != nil {
		return index, At(s.Name, 0, err)
	}
	return index, nil
}

func (x *Index) checkSums(payload Payload) error {
	if x.AsOf.IsZero() {
		return errors.New("an index needs as_of")
	}
	roots, total := make([]Hash, len(x.Batches)), 0
	for i, batch := range x.Batches {
		roots[i] = batch.Root
		total += batch.Capsules
	}
	if err := CheckRoot(roots, x.RootOfRoots); err != nil {
		return fmt.Errorf("root_over_batch_merkle_roots: %s", err.Error())
	}
	return cmp.Or(
		expect("n_capsules_total is not the sum of the batches", x.Capsules, total),
		expect("index_root is not the signed payload's", x.Root, cmp.Or(payload.IndexRoot, x.Root)))
}

// CheckLeaves requires that the ids of all its batches give the index's root.
func (x *Index) CheckLeaves(ids []Hash) error {
	if err := CheckRoot(ids, x.Root); err != nil {
		fault := At("", 0, err)
		fault.Cause = "index_root: " + fault.Cause
		return fault
	}
	return nil
}

func (x *Index) isOurs() bool {
	return x.Schema == ObservationIndexSchema || x.Schema == CorrectionIndexSchema
}

// Day is the UTC date that the index is for.
func (x *Index) Day() string { return cmp.Or(x.Date, x.AsOf.UTC().Format(time.DateOnly)) }

// CheckLink checks the chain between the index and the one it names as Previous.
func (x *Index) CheckLink(previous *Index) error {
	if err := cmp.Or(expect("chain: prev_index_root", x.PreviousRoot, previous.Root), expect("chain: chain_seq", x.Sequence, previous.Sequence+1)); err != nil || x.isOurs() {
		return err
	}
	from, fromErr := time.Parse(time.DateOnly, previous.Day())
	to, toErr := time.Parse(time.DateOnly, x.Day())
	return cmp.Or(fromErr, toErr,
		expect("chain: prev_date", x.PreviousDate, previous.Day()),
		expect("chain: gap_days", x.GapDays, int(to.Sub(from).Hours()/24)-1))
}

// CheckReissue checks the index against the one that it says it supersedes.
func (x *Index) CheckReissue(replaced *Index) error {
	return cmp.Or(
		expect("re-issue: index_root of the replaced index", cmp.Or(x.Supersedes.Root, replaced.Root), replaced.Root),
		expect("re-issue: date", x.Day(), replaced.Day()))
}

// Slug is the folder in which the site serves a batch of the index.
func (x *Index) Slug(batch IndexEntry) string {
	for _, other := range x.Batches {
		if other.Adapter == batch.Adapter && other.Root != batch.Root {
			return batch.Adapter + "-" + batch.Root.Short()
		}
	}
	return batch.Adapter
}
