package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"almanac/ingest/source"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// The site overwrites its files daily, so what is refused only for its signer
// or version is kept until a new key or release can accept it.

// keepWithCapsules keeps a refused document, with each capsules file beside it.
func (l *loader) keepWithCapsules(c *changes, v *verdict) error {
	if len(v.Capsules) == 0 {
		l.keep(c, v, schema.File{})
	}
	for _, f := range v.Capsules {
		stored, err := schema.HashFile(f.Path)
		if err != nil {
			return err
		}
		l.keep(c, v, stored)
	}
	return nil
}

func (l *loader) keep(c *changes, v *verdict, capsules schema.File) {
	evidence := v.evidence(capsules.SHA256)
	if key := fmt.Sprint(evidence.String(), v.IsPublic); !l.held.kept[key] {
		l.held.kept[key] = true
		c.add("kept", evidence.String(), string(v.Role), strings.ToValidUTF8(v.Name, "\ufffd"), v.hash.String(), schema.Null(v.record.Root), v.IsPublic,
			v.Document, v.Sidecar, schema.Null(capsules.SHA256))
		if capsules.Path != "" {
			c.files = append(c.files, capsules)
		}
	}
}

// keptDocuments gives those kept documents that verify now, with their capsules.
func (l *loader) keptDocuments(ctx context.Context) ([]*source.Document, error) {
	type kept struct {
		Role              source.Role
		Name              string
		IsPublic          bool
		Document, Sidecar []byte
		FileSHA256        wire.Hash
	}
	rows, err := schema.Rows[kept](ctx, l.db, sql.Query("ingest/kept"))
	if err != nil {
		return nil, err
	}
	var documents []*source.Document
	for _, row := range rows {
		signed := wire.Signed{Name: row.Name, SidecarName: row.Name, Document: row.Document, Sidecar: row.Sidecar}
		v := verdict{offered: &source.Document{Signed: signed, Role: row.Role, IsPublic: row.IsPublic}}
		if v.verify(l.trusted); v.fault != nil {
			continue
		}
		if row.FileSHA256 != (wire.Hash{}) {
			f := source.File{Name: row.Name, Path: filepath.Join(l.scratch, row.FileSHA256.String()), IsPublic: row.IsPublic}
			faults, err := l.db.GetFiles(ctx, []schema.File{{SHA256: row.FileSHA256, Path: f.Path}})
			if err := errors.Join(append(faults, err)...); err != nil {
				return nil, err
			}
			v.Capsules = []source.File{f}
		}
		documents = append(documents, v.offered)
	}
	return documents, nil
}
