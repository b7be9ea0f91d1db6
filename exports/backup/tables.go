package backup

import (
	"context"
	"fmt"
	"slices"

	"almanac/exports/folder"
	"almanac/internal/manifest"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

const (
	// A table is copied in parts of these many rows, or a power of four between them, and a rest.
	smallestPart, largestPart = 64, 65_536
	// A part of trustedPart rows or more is read only when its layout changes, and when its file has its turn to be checked.
	trustedPart = 16_384
)

// part is the rows from the rowid First up to, and without, End.
type part struct {
	First, End int64
	// Digest is that of a row group's layout, if it has one.
	Digest string
}

// cut parts n rows as a number is written in base four. So a table that grows keeps
// its large parts, has few small ones, and has each row written a few times at most.
func cut(n int64) (parts []part) {
	first := int64(0)
	for size := int64(largestPart); size >= smallestPart; size /= 4 {
		for ; first+size <= n; first += size {
			parts = append(parts, part{First: first, End: first + size})
		}
	}
	if first < n || n == 0 {
		parts = append(parts, part{First: first, End: n})
	}
	return parts
}

func (s *store) planTables(ctx context.Context, w *folder.Writer) error {
	names, err := schema.Rows[string](ctx, w.DB, sql.Query("backup/tables"))
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(schema.LedgerTables, names) {
		if err := s.planTable(ctx, w, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (s *store) planTable(ctx context.Context, w *folder.Writer, name string) error {
	table, err := folder.DescribeTable(ctx, w.DB, name)
	if err != nil {
		return err
	}
	size, err := schema.One[struct{ Rowids, Live int64 }](ctx, w.DB, "SELECT max(rowid) + 1 AS rowids, count(*) AS live"+table.From())
	if err != nil {
		return err
	}
	var groups []part
	if size.Rowids >= trustedPart {
		if groups, err = schema.Rows[part](ctx, w.DB, sql.Query("backup/layout"), schema.TableName(name), name); err != nil {
			return err
		}
	}
	for _, p := range cut(size.Rowids) {
		file := manifest.File{Path: fmt.Sprintf("tables/%s/%012d.parquet", folder.FileName(name), p.First)}
		under := slices.DeleteFunc(slices.Clone(groups), func(g part) bool { return g.End <= p.First || g.First >= p.End })
		if p.End-p.First >= trustedPart && len(under) > 0 && !slices.ContainsFunc(under, func(g part) bool { return g.Digest == "" }) {
			// A deletion moves no block.
			file.Layout = wire.Sum(fmt.Append(nil, table, p, under, size.Rowids-size.Live)).String()[:32]
			if old, _ := w.Previous.Find(file.Path); old.Layout == file.Layout && !s.checked[objectPath(old.SHA256)] && w.Keep(old) {
				continue
			}
		}
		w.Plan(false, func(ctx context.Context, db *schema.DB) error {
			return w.CopyRows(ctx, db, table, fmt.Sprintf("rowid >= %d AND rowid < %d", p.First, p.End), file)
		})
	}
	return nil
}

// byTable sorts out the files that hold tables, in order.
func byTable(m *manifest.Manifest) map[string][]manifest.File {
	tables := map[string][]manifest.File{}
	for _, file := range m.Files {
		if file.Table != "" {
			tables[file.Table] = append(tables[file.Table], file)
		}
	}
	return tables
}
