package ingest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"almanac/ingest/source"
	"almanac/internal/release"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// A site overwrites its files daily, so all that it served is kept, even if it is refused.
// From other sources we keep what a new key or release could accept.

// keepLimit is the most that one ingest keeps of what sites served and it refused: about a hundred days' worth.
var keepLimit int64 = 256 << 20

// keep keeps a refused document, with the capsules files beside it, and reports whether the warehouse has them now.
func (l *loader) keep(c *changes, v *verdict, fault *wire.Fault, capsules ...source.File) (isKept bool, err error) {
	if l.checkOnly || !fault.Retry && !v.IsFleeting {
		return false, nil
	}
	if len(capsules) == 0 {
		return l.keepOne(c, v, schema.File{}, 0), nil
	}
	isKept = true
	for _, f := range capsules {
		info, err := os.Stat(f.Path)
		if err != nil {
			return false, err
		}
		stored, err := schema.HashFile(f.Path)
		if err != nil {
			return false, err
		}
		isKept = l.keepOne(c, v, stored, info.Size()) && isKept
	}
	return isKept, nil
}

func (l *loader) keepOne(c *changes, v *verdict, capsules schema.File, size int64) bool {
	evidence := v.evidence(capsules.SHA256)
	key := fmt.Sprint(evidence.String(), v.IsPublic)
	if l.held.kept[key] {
		return true
	}
	if size += int64(len(v.Document) + len(v.Sidecar)); v.IsFleeting {
		if l.keptBytes+size > keepLimit {
			cause := fmt.Sprintf("not kept: one ingest keeps up to %d MiB of a site's refused files; copy it before the site overwrites it", keepLimit>>20)
			l.refuse(c, Refusal{Fault: wire.Fault{File: v.Name, Cause: cause}}, evidence, wire.Summary{})
			return false
		}
		l.keptBytes += size
	}
	l.held.kept[key] = true
	c.add("kept", evidence.String(), string(v.Role), strings.ToValidUTF8(v.Name, "\ufffd"), v.hash.String(), schema.Null(v.record.Root), v.IsPublic,
		v.Document, append([]byte{}, v.Sidecar...), schema.Null(capsules.SHA256))
	if capsules.Path != "" {
		c.files = append(c.files, capsules)
	}
	return true
}

// conditions identifies all that a verdict depends on, besides the bytes. What is kept is
// tried once under each, so that a day's cost does not grow with all that was ever refused.
func (l *loader) conditions() string {
	parts := []string{release.Version}
	if build, ok := debug.ReadBuildInfo(); ok {
		parts = append(parts, build.Main.Version)
	}
	for _, key := range l.trusted {
		parts = append(parts, key.ID+" "+key.X)
	}
	slices.Sort(parts)
	return wire.Sum([]byte(strings.Join(parts, "\n"))).String()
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
	rows, err := schema.Rows[kept](ctx, l.db, sql.Query("ingest/kept"), l.conditions())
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
			// A file that was damaged in the warehouse is refused like any other, and stops nothing.
			if _, err := l.db.GetFiles(ctx, []schema.File{{SHA256: row.FileSHA256, Path: f.Path}}); err != nil {
				return nil, err
			}
			v.Capsules = []source.File{f}
		}
		documents = append(documents, v.offered)
	}
	return documents, nil
}
