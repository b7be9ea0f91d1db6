package observations

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
)

// maxBatch bounds the capsules of a batch, and of the batches that are held and signed side by side.
const maxBatch = 100_000

// signing writes rows as batches, each of one cutoff and kind, under an index for each cutoff.
type signing struct {
	wire.Signer
	dir, adapter string
	bar          progress.Bar
	// workers sign batches while more rows are read.
	workers errgroup.Group
	// latest is the end of the chain, and listed the batches for the next index.
	latest wire.Index
	listed []wire.SignedBatch
	// folders counts the batches so far.
	folders int
}

// place says in which batch a row belongs.
type place struct {
	asOf   time.Time
	schema string
	kind   string
}

// batch is the rows of one place. One without rows stands for an index without batches.
type batch struct {
	place
	// dir is its own folder, which also takes the index that ends with it.
	dir       string
	rows      []wire.Observation
	endsIndex bool
	signed    wire.SignedBatch
}

// signRows signs the rows of the temporary table placed.
func (s *signing) signRows(ctx context.Context, db *schema.DB) error {
	rows, err := db.Conn.QueryContext(ctx, "SELECT as_of, schema, kind, subject, observed_at, state, claim FROM placed ORDER BY as_of, kind")
	if err != nil {
		return schema.Explain(ctx, err)
	}
	defer rows.Close()
	var held []*batch
	open, heldRows := &batch{}, 0
	for rows.Next() {
		var at place
		var o wire.Observation
		if err := rows.Scan(&at.asOf, &at.schema, &at.kind, &o.Subject, &o.ObservedAt, &o.State, &o.Claim); err != nil {
			return err
		}
		if at != open.place || len(open.rows) == maxBatch {
			open.endsIndex = !at.asOf.Equal(open.asOf)
			if s.start(open); heldRows >= maxBatch/2 {
				if err := s.finish(held); err != nil {
					return err
				}
				held, heldRows = nil, 0
			}
			s.folders++
			open = &batch{place: at, dir: filepath.Join(s.dir, fmt.Sprint(s.folders)), endsIndex: true}
			held = append(held, open)
		}
		if o.Kind = at.kind; o.Kind != "" {
			open.rows, heldRows = append(open.rows, o), heldRows+1
		}
	}
	if err := schema.Explain(ctx, rows.Err()); err != nil {
		return err
	}
	s.start(open)
	return s.finish(held)
}

// start has a worker write a batch that has all its rows.
func (s *signing) start(b *batch) {
	if len(b.rows) > 0 {
		s.workers.Go(func() error {
			defer s.bar.Add(int64(len(b.rows)))
			return s.writeBatch(b)
		})
	}
}

// finish waits for the batches that were started, and writes the indexes that end with any of them, in turn.
func (s *signing) finish(batches []*batch) error {
	if err := s.workers.Wait(); err != nil {
		return err
	}
	for _, b := range batches {
		if len(b.rows) > 0 {
			s.listed = append(s.listed, b.signed)
		}
		if b.endsIndex {
			if err := s.writeIndex(b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *signing) writeIndex(last *batch) error {
	index := wire.Index{Schema: last.schema, AsOf: last.asOf.UTC(), Previous: s.latest.SHA256, PreviousRoot: s.latest.Root}
	if index.Previous != (wire.Hash{}) {
		index.Sequence = s.latest.Sequence + 1
	}
	index.List(s.listed)
	signed := s.Sign(wire.Indented(index), wire.Payload{IndexRoot: index.Root})
	index.SHA256 = wire.Sum(signed.Document)
	s.latest, s.listed = index, nil
	return last.write("index", signed, nil)
}

// sealed is a capsule with its id.
type sealed struct {
	id   wire.Hash
	line []byte
}

// zippers are kept, since a new one takes longer than a small batch.
var zippers = sync.Pool{New: func() any {
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // a valid level
	return zipper
}}

func (s *signing) writeBatch(b *batch) error {
	record := wire.Record{Schema: wire.RecordSchema, AsOf: b.asOf.UTC()}
	record.Summary = wire.Summary{Adapter: s.adapter, Kind: b.kind, Capsules: len(b.rows), States: map[string]int{}}
	capsules := make([]sealed, len(b.rows))
	for i, o := range b.rows {
		if len(o.Claim) > 0 {
			if err := (*jsontext.Value)(&o.Claim).Canonicalize(); err != nil {
				return err
			}
		}
		_, _ = rand.Read(o.Nonce[:]) // it cannot fail
		capsules[i].id, capsules[i].line = o.Seal()
		record.States[o.State]++
	}
	slices.SortFunc(capsules, func(a, b sealed) int { return a.id.Compare(b.id) })
	var file bytes.Buffer
	zipper := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&file)
	ids := make([]wire.Hash, len(capsules))
	for i, c := range capsules {
		written, _ := zipper.Write(append(c.line, '\n')) // writes to memory do not fail
		record.File.UncompressedBytes += int64(written)
		ids[i] = c.id
	}
	_ = zipper.Close()
	record.Root, record.File.SHA256, record.File.Bytes = wire.Root(ids), wire.Sum(file.Bytes()), int64(file.Len())
	b.signed = wire.SignedBatch{Signed: s.Sign(wire.Indented(record), wire.Payload{MerkleRoot: record.Root, Capsules: record.Capsules}), Record: record, IDs: ids}
	return b.write("record", b.signed.Signed, file.Bytes())
}

func (b *batch) write(name string, signed wire.Signed, capsules []byte) error {
	if len(signed.Document) > wire.MaxDocumentBytes {
		return fmt.Errorf("one run's kinds and states take over %d MiB to list, which is the limit", wire.MaxDocumentBytes>>20)
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	for file, data := range map[string][]byte{name + ".json": signed.Document, name + ".signed.json": signed.Sidecar, "capsules.jsonl.gz": capsules} {
		if data == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(b.dir, file), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// sign writes the placed rows into dir, after the warehouse's latest index.
func sign(ctx context.Context, db *schema.DB, signer wire.Signer, adapter, dir string, bar progress.Bar) error {
	latest, err := schema.One[struct {
		IndexSHA256, IndexRoot wire.Hash
		ChainSeq               int
	}](ctx, db, "SELECT index_sha256, index_root, chain_seq FROM store.indexes ORDER BY chain_seq DESC LIMIT 1")
	if err != nil {
		return err
	}
	s := &signing{Signer: signer, dir: dir, adapter: adapter, bar: bar, latest: wire.Index{SHA256: latest.IndexSHA256, Root: latest.IndexRoot, Sequence: latest.ChainSeq}}
	s.workers.SetLimit(db.Options.Cores())
	err = s.signRows(ctx, db)
	return cmp.Or(err, s.workers.Wait()) // none may outlive a failure
}
