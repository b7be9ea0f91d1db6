package wire

import (
	"cmp"
	"errors"
	"maps"
	"time"
)

// RecordSchema is the batch record that this release reads.
const RecordSchema = "csoai.measurement-capsule-batch/0.2"

// Summary is what a record and an index both say about a batch.
type Summary struct {
	Adapter  string `json:"adapter"`
	Kind     string `json:"kind"`
	Capsules int    `json:"n_capsules"`
	// States counts the capsules in each state.
	States map[string]int `json:"states"`
	Root   Hash           `json:"merkle_root"`
}

// Record describes one batch of capsules.
type Record struct {
	Schema string    `json:"schema"`
	AsOf   time.Time `json:"as_of"`
	Summary
	File CapsulesFile `json:"capsules_file"`
	// KeyID is the key that signed it.
	KeyID string `json:"-"`
}

// CapsulesFile is the capsules file as the publisher wrote it. A re-saved copy
// has another hash, and is the same batch if its ids give the root.
type CapsulesFile struct {
	SHA256            Hash  `json:"sha256"`
	Bytes             int64 `json:"bytes"`
	UncompressedBytes int64 `json:"uncompressed_bytes"`
}

// InflationLimit is the most text that any copy of the file may hold.
func (f CapsulesFile) InflationLimit() int64 { return 8*f.UncompressedBytes + 1<<20 }

// Record verifies a batch record. With an error it still gives what the
// document claims, as far as that could be read, to name the batch by.
func (s Signed) Record(keys Keys) (Record, error) {
	var record Record
	unreadable := decode(s.Document, &record)
	if errors.Is(unreadable, ErrDocumentTooLarge) {
		return record, At(s.Name, 0, unreadable)
	}
	payload, keyID, err := s.verify(keys)
	if err != nil {
		return record, err
	}
	record.KeyID, record.AsOf = keyID, record.AsOf.Truncate(time.Microsecond)
	switch {
	case record.Schema != RecordSchema && (unreadable == nil || record.Schema != ""):
		err = unknownSchema(record.Schema, RecordSchema)
	case unreadable != nil:
		err = unreadable
	case record.AsOf.IsZero() || record.Root == Hash{} || record.Capsules < 1:
		err = errors.New("a record needs as_of, merkle_root and at least one capsule")
	default:
		err = cmp.Or(
			expect("merkle_root is not the signed payload's", record.Root, cmp.Or(payload.MerkleRoot, record.Root)),
			expect("n_capsules is not the signed payload's", record.Capsules, cmp.Or(payload.Capsules, record.Capsules)))
	}
	if err != nil {
		return record, At(s.Name, 0, err)
	}
	return record, nil
}

// Admit checks that a capsule is of the batch's one kind, and that only an observer's is spared the publisher's bans.
func (r *Record) Admit(c *Capsule) error {
	if c.IsObservation && !IsObserver(r.KeyID) {
		return Mismatch("the signer of an observation", Publisher(r.KeyID), "an identity that begins "+ObserverMethod)
	}
	return expect("capsule is not of its batch's kind", c.Kind, r.Kind)
}

// CheckContents requires that the recomputed ids and the counted states are the signed ones.
func (r *Record) CheckContents(ids []Hash, states map[string]int) error {
	if err := cmp.Or(expect("number of capsules", len(ids), r.Capsules), CheckRoot(ids, r.Root)); err != nil {
		return err
	}
	signed := maps.Clone(r.States)
	maps.DeleteFunc(signed, func(_ string, n int) bool { return n == 0 })
	if !maps.Equal(states, signed) {
		return Mismatch("counts of states", states, signed)
	}
	return nil
}
