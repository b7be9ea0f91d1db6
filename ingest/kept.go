package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"almanac/internal/wire"
	"almanac/schema"
)

// The site overwrites its files daily, so what is refused only for its signer
// or version is kept until a new key or release can accept it.

// keepWithCapsules keeps a refused document, with each capsules file beside it.
func (l *loader) keepWithCapsules(c *changes, v *verdict) error {
	if len(v.capsules) == 0 {
		l.keep(c, v, schema.File{})
	}
	for _, f := range v.capsules {
		stored, err := schema.HashFile(f.path)
		if err != nil {
			return err
		}
		l.keep(c, v, stored)
	}
	return nil
}

func (l *loader) keep(c *changes, v *verdict, capsules schema.File) {
	evidence := v.evidence(capsules.SHA256)
	if key := fmt.Sprint(evidence.String(), v.isPublic); !l.held.kept[key] {
		l.held.kept[key] = true
		c.add("kept", evidence.String(), string(v.role), strings.ToValidUTF8(v.Name, "\ufffd"), v.hash.String(), schema.Null(v.record.Root), v.isPublic,
			v.Document, v.Sidecar, schema.Null(capsules.SHA256))
		if capsules.Path != "" {
			c.files = append(c.files, capsules)
		}
	}
}

// keptDocuments gives those kept documents that verify now, with their capsules.
func (l *loader) keptDocuments(ctx context.Context) ([]*document, error) {
	type kept struct {
		Role              role
		Name              string
		IsPublic          bool
		Document, Sidecar []byte
		FileSHA256        wire.Hash
	}
	rows, err := schema.Rows[kept](ctx, l.db, `
		SELECT role, name, is_public, document, sidecar, file_sha256
		FROM store.kept
		WHERE sha256 NOT IN (SELECT sha256 FROM store.documents)
			OR file_sha256 IS NOT NULL AND batch_root NOT IN (SELECT batch_root FROM store.batches)`)
	if err != nil {
		return nil, err
	}
	var documents []*document
	for _, row := range rows {
		signed := wire.Signed{Name: row.Name, SidecarName: row.Name, Document: row.Document, Sidecar: row.Sidecar}
		v := verdict{document: &document{Signed: signed, role: row.Role, isPublic: row.IsPublic}}
		if v.verify(l.trusted); v.fault != nil {
			continue
		}
		if row.FileSHA256 != (wire.Hash{}) {
			f := file{name: row.Name, path: filepath.Join(l.scratch, row.FileSHA256.String()), isPublic: row.IsPublic}
			faults, err := l.db.GetFiles(ctx, []schema.File{{SHA256: row.FileSHA256, Path: f.path}})
			if err := errors.Join(append(faults, err)...); err != nil {
				return nil, err
			}
			v.capsules = []file{f}
		}
		documents = append(documents, v.document)
	}
	return documents, nil
}
