package observations

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"almanac/internal/wire"
	"almanac/schema"
)

// maxBatch bounds the capsules of a batch, which is held whole while it is signed.
const maxBatch = 100_000

// signing writes rows as batches, each of one cutoff and kind, under an index for each cutoff.
type signing struct {
	wire.Signer
	dir, adapter string
	// latest is the end of the chain.
	latest wire.Index

	zipper  *gzip.Writer
	batches []wire.SignedBatch
	files   int
}

// sealed is a capsule with its id.
type sealed struct {
	id    wire.Hash
	line  []byte
	state string
}

// place says in which batch a row belongs.
type place struct {
	asOf   time.Time
	schema string
	kind   string
}

// signRows signs the rows of the temporary table placed. One without a kind stands for an index without batches.
func (s *signing) signRows(ctx context.Context, db *schema.DB) error {
	rows, err := db.Conn.QueryContext(ctx, "SELECT as_of, schema, kind, subject, observed_at, state, claim FROM placed ORDER BY as_of, kind")
	if err != nil {
		return schema.Explain(ctx, err)
	}
	defer rows.Close()
	var open place
	var capsules []sealed
	for rows.Next() {
		var at place
		var o wire.Observation
		if err := rows.Scan(&at.asOf, &at.schema, &at.kind, &o.Subject, &o.ObservedAt, &o.State, &o.Claim); err != nil {
			return err
		}
		if at != open || len(capsules) == maxBatch {
			if err := s.finish(open, at, capsules); err != nil {
				return err
			}
			open, capsules = at, capsules[:0]
		}
		if o.Kind = at.kind; o.Kind == "" {
			continue
		}
		if len(o.Claim) > 0 {
			if err := (*jsontext.Value)(&o.Claim).Canonicalize(); err != nil {
				return err
			}
		}
		_, _ = rand.Read(o.Nonce[:]) // it cannot fail
		id, line := o.Seal()
		capsules = append(capsules, sealed{id, line, o.State})
	}
	if err := schema.Explain(ctx, rows.Err()); err != nil {
		return err
	}
	return s.finish(open, place{}, capsules)
}

// finish writes the open batch, and its index too unless the next batch shares it.
func (s *signing) finish(open, next place, capsules []sealed) error {
	if len(capsules) > 0 {
		if err := s.writeBatch(open, capsules); err != nil {
			return err
		}
	}
	if open.schema == "" || next.asOf.Equal(open.asOf) {
		return nil
	}
	index := wire.Index{Schema: open.schema, AsOf: open.asOf.UTC(), Previous: s.latest.SHA256, PreviousRoot: s.latest.Root}
	if index.Previous != (wire.Hash{}) {
		index.Sequence = s.latest.Sequence + 1
	}
	index.List(s.batches)
	signed := s.Sign(wire.Indented(index), wire.Payload{IndexRoot: index.Root})
	index.SHA256 = wire.Sum(signed.Document)
	s.latest, s.batches = index, nil
	return s.write("index", signed, nil)
}

func (s *signing) writeBatch(at place, capsules []sealed) error {
	slices.SortFunc(capsules, func(a, b sealed) int { return a.id.Compare(b.id) })
	record := wire.Record{Schema: wire.RecordSchema, AsOf: at.asOf.UTC()}
	record.Summary = wire.Summary{Adapter: s.adapter, Kind: at.kind, Capsules: len(capsules), States: map[string]int{}}
	var file bytes.Buffer
	s.zipper.Reset(&file)
	ids := make([]wire.Hash, len(capsules))
	for i, c := range capsules {
		written, _ := s.zipper.Write(append(c.line, '\n')) // writes to memory do not fail
		record.File.UncompressedBytes += int64(written)
		record.States[c.state]++
		ids[i] = c.id
	}
	_ = s.zipper.Close()
	record.Root, record.File.SHA256, record.File.Bytes = wire.Root(ids), wire.Sum(file.Bytes()), int64(file.Len())
	signed := s.Sign(wire.Indented(record), wire.Payload{MerkleRoot: record.Root, Capsules: record.Capsules})
	s.batches = append(s.batches, wire.SignedBatch{Signed: signed, Record: record, IDs: ids})
	return s.write("record", signed, file.Bytes())
}

// write gives each document a folder of its own.
func (s *signing) write(name string, signed wire.Signed, capsules []byte) error {
	if len(signed.Document) > wire.MaxDocumentBytes {
		return fmt.Errorf("one run's kinds and states take over %d MiB to list, which is the limit", wire.MaxDocumentBytes>>20)
	}
	s.files++
	dir := filepath.Join(s.dir, fmt.Sprint(s.files))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for file, data := range map[string][]byte{name + ".json": signed.Document, name + ".signed.json": signed.Sidecar, "capsules.jsonl.gz": capsules} {
		if data == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, file), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// sign writes the placed rows into dir, after the warehouse's latest index.
func sign(ctx context.Context, db *schema.DB, signer wire.Signer, adapter, dir string) error {
	latest, err := schema.One[struct {
		IndexSHA256, IndexRoot wire.Hash
		ChainSeq               int
	}](ctx, db, "SELECT index_sha256, index_root, chain_seq FROM store.indexes ORDER BY chain_seq DESC LIMIT 1")
	if err != nil {
		return err
	}
	s := &signing{Signer: signer, dir: dir, adapter: adapter, latest: wire.Index{SHA256: latest.IndexSHA256, Root: latest.IndexRoot, Sequence: latest.ChainSeq}}
	s.zipper, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // a valid level
	return s.signRows(ctx, db)
}
