package ingest

import (
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"almanac/ingest/source"
	"almanac/internal/wire"
	"almanac/schema"
)

// offered lets a verdict embed a document without hiding its field Document.
type offered = source.Document

// verdict is a document after verification.
type verdict struct {
	*offered
	hash, sidecarHash wire.Hash
	// One of record and index is filled, after a fault only with what the document claims.
	record wire.Record
	index  wire.Index
	fault  *wire.Fault
}

func (v *verdict) verify(keys wire.Keys) {
	var err error
	if v.Role == source.Record {
		v.record, err = v.Record(keys)
	} else {
		v.index, err = v.Index(keys)
	}
	if err != nil {
		v.fault = wire.At(v.Name, 0, err)
		v.record.Root = cmp.Or(v.ClaimedRoot(), v.record.Root)
	}
}

// evidence identifies the document's bytes together with those of a capsules file.
func (v *verdict) evidence(capsules wire.Hash) wire.Hash {
	return wire.Sum(slices.Concat(v.hash[:], v.sidecarHash[:], capsules[:]))
}

// loadDocuments verifies and stores records and indexes, and gives the records whose capsules are wanted.
func (l *loader) loadDocuments(ctx context.Context, found source.Found) ([]*verdict, error) {
	var c changes
	for _, name := range found.Oversized {
		cause := wire.ErrDocumentTooLarge.Error()
		if !strings.HasSuffix(name, ".json") {
			cause = "file is past the limit of eight times its record's uncompressed_bytes, plus 1 MiB"
		}
		l.refuse(&c, Refusal{Fault: wire.Fault{File: name, Cause: cause}}, wire.Sum([]byte(path.Base(path.Dir(name))+path.Base(name))), wire.Summary{})
	}
	var records []*verdict
	l.stored = map[wire.Hash]*verdict{}
	for _, v := range l.examine(found.Documents) {
		if v.fault != nil {
			isKept, err := l.keep(&c, v, v.fault, v.Capsules...)
			if err != nil {
				return nil, err
			}
			// A site's record without a sidecar is not published yet: its batch is missing, not refused.
			if !v.IsFleeting || v.Sidecar != nil || v.Role == source.Index {
				l.refuse(&c, Refusal{Fault: *v.fault, IsKept: isKept}, v.evidence(wire.Hash{}), v.record.Summary)
			}
			continue
		}
		if l.held.documents[v.hash.String()] == nil {
			l.held.documents[v.hash.String()], l.stored[v.hash] = &heldDocument{}, v
			c.add("documents", v.hash.String(), string(v.Role), cmp.Or(v.record.KeyID, v.index.KeyID), v.sidecarHash.String(),
				gitOID(v.Document), strings.ToValidUTF8(v.Name, "\ufffd"), l.db.Options.Clock(), v.Document, v.Sidecar)
			v.addRows(&c)
			if v.Role == source.Index {
				l.report.Indexes++
			}
		}
		if v.IsPublic {
			l.show(&c, v.hash)
		}
		if v.Role == source.Record {
			records = append(records, v)
		}
	}
	if err := l.rememberKeys(ctx, &c); err != nil {
		return nil, err
	}
	return records, l.commit(ctx, c)
}

// examine verifies the documents that could add anything, and orders them by content, not by source.
func (l *loader) examine(documents []*source.Document) []*verdict {
	var verdicts []*verdict
	var verifiers errgroup.Group
	verifiers.SetLimit(l.db.Options.Cores())
	held := map[string]bool{}
	for _, d := range documents {
		v := &verdict{offered: d, hash: wire.Sum(d.Document), sidecarHash: wire.Sum(d.Sidecar)}
		known := l.held.documents[v.hash.String()]
		if known != nil && l.held.batches[known.BatchRoot] {
			held[known.BatchRoot] = true
		}
		if !l.held.WantsDocument(v.hash.String(), d.IsPublic) && known.SidecarSHA256 == v.sidecarHash.String() {
			continue
		}
		verdicts = append(verdicts, v)
		verifiers.Go(func() error {
			v.verify(l.trusted)
			return nil
		})
	}
	l.report.Held += len(held)
	_ = verifiers.Wait() // a verdict is not an error
	slices.SortFunc(verdicts, func(a, b *verdict) int {
		return cmp.Or(a.record.AsOf.Compare(b.record.AsOf), a.hash.Compare(b.hash), a.sidecarHash.Compare(b.sidecarHash), cmp.Compare(a.Name, b.Name))
	})
	return verdicts
}

// addRows adds what a verified document says.
func (v *verdict) addRows(c *changes) {
	hash := v.hash.String()
	if r := v.record; v.Role == source.Record {
		c.add("records", hash, r.Root.String(), r.Adapter, r.Kind, r.Capsules, r.AsOf)
		return
	}
	x := v.index
	var supersedes wire.Hash
	if x.Supersedes != nil {
		supersedes = x.Supersedes.SHA256
	}
	c.add("indexes", hash, x.Schema, x.AsOf, x.Root.String(), x.Sequence, schema.Null(x.Previous), schema.Null(supersedes), x.GapDays, len(x.Batches), x.Capsules)
	for _, batch := range x.Batches {
		c.add("listings", hash, batch.Root.String(), batch.Adapter, batch.Kind, batch.Capsules)
		for state, n := range batch.States {
			c.add("listed_states", hash, batch.Root.String(), state, n)
		}
	}
}

// gitOID is the name that a Hub listing gives a small file.
func gitOID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}

// storedDocuments reads documents back, by a query for their hashes.
func storedDocuments(ctx context.Context, db *schema.DB, hashes string, args ...any) ([]*verdict, error) {
	type stored struct {
		SHA256            wire.Hash
		Role              source.Role
		Origin            string
		Document, Sidecar []byte
	}
	wanted, err := schema.Rows[string](ctx, db, hashes, args...)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	rows, err := schema.Rows[stored](ctx, db,
		"SELECT sha256, role, origin, document, sidecar FROM store.documents WHERE sha256 IN (SELECT unnest(?::VARCHAR[])) ORDER BY sha256", wanted)
	verdicts := make([]*verdict, len(rows))
	for i, row := range rows {
		signed := wire.Signed{Name: row.Origin, SidecarName: row.Origin + " (sidecar)", Document: row.Document, Sidecar: row.Sidecar}
		verdicts[i] = &verdict{offered: &source.Document{Signed: signed, Role: row.Role}, hash: row.SHA256, sidecarHash: wire.Sum(row.Sidecar)}
	}
	return verdicts, err
}

// verifiedDocuments is storedDocuments, with what they say.
func (l *loader) verifiedDocuments(ctx context.Context, hashes string, args ...any) ([]*verdict, error) {
	documents, err := storedDocuments(ctx, l.db, hashes, args...)
	for _, v := range documents {
		if verified := l.stored[v.hash]; verified != nil {
			v.record, v.index = verified.record, verified.index
		} else if v.verify(l.trusted); v.fault != nil {
			return nil, v.fault
		}
	}
	return documents, err
}
