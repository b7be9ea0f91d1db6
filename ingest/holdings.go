package ingest

import (
	"context"

	"almanac/internal/wire"
	"almanac/schema"
)

// holdings is what the warehouse has, by the text of its hash.
type holdings struct {
	// documents are there under their git name too.
	documents                               map[string]*heldDocument
	batches, shown, faults, inherited, kept map[string]bool
}

type heldDocument struct {
	SHA256, GitOID, SidecarSHA256 string
	// BatchRoot is empty for an index.
	BatchRoot string
}

func readHoldings(ctx context.Context, db *schema.DB) (holdings, error) {
	documents, err := schema.Rows[heldDocument](ctx, db,
		"SELECT sha256, git_oid, sidecar_sha256, batch_root FROM store.documents LEFT JOIN store.records ON record_sha256 = sha256")
	read := func(query string) (set map[string]bool) {
		if err == nil {
			set, err = schema.Set(ctx, db, query)
		}
		return set
	}
	h := holdings{
		documents: map[string]*heldDocument{},
		batches:   read("SELECT batch_root FROM store.batches"),
		shown:     read("SELECT hash FROM store.shown"),
		faults:    read("SELECT sha256(evidence || cause) FROM store.faults"),
		inherited: read("FROM store.inherited_faults"),
		kept:      read("SELECT evidence || is_public FROM store.kept"),
	}
	for i, d := range documents {
		h.documents[d.SHA256], h.documents[d.GitOID] = &documents[i], &documents[i]
	}
	return h, err
}

// WantsBatch reports whether a copy of a batch would add anything: the batch, or leave to show it.
func (h holdings) WantsBatch(root string, isPublic bool) bool {
	return !h.batches[root] || isPublic && !h.shown[root]
}

// WantsDocument reports whether another copy of a document, or of its batch, would add anything.
func (h holdings) WantsDocument(hash string, isPublic bool) bool {
	d := h.documents[hash]
	return d == nil || isPublic && !h.shown[d.SHA256] || d.BatchRoot != "" && h.WantsBatch(d.BatchRoot, isPublic)
}

// show records that exports may show a document or a batch, and reports whether that is new.
func (l *loader) show(rows *changes, hash wire.Hash) bool {
	if l.held.shown[hash.String()] {
		return false
	}
	l.held.shown[hash.String()] = true
	rows.add("shown", hash.String())
	return true
}
