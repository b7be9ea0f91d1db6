package ingest

import (
	"cmp"
	"context"
	"slices"

	"almanac/ingest/source"
	"almanac/internal/wire"
	"almanac/schema"
)

// batchCopy is one capsules file that claims to be a record's batch.
type batchCopy struct {
	*verdict
	file     source.File
	fileHash wire.Hash
}

// copiesOf lists the distinct copies of each wanted batch, the best first:
// whatever the order of the sources, the same copy is stored.
func (l *loader) copiesOf(ctx context.Context, records []*verdict, found source.Found) ([]*batchCopy, error) {
	var copies []*batchCopy
	for _, v := range records {
		for _, f := range v.Capsules {
			copies = append(copies, &batchCopy{verdict: v, file: f})
		}
	}
	matched, err := l.matchLoose(ctx, copies, found)
	if err != nil {
		return nil, err
	}
	copies = slices.DeleteFunc(append(copies, matched...), func(c *batchCopy) bool {
		return !l.held.WantsBatch(c.record.Root.String(), c.file.IsPublic)
	})
	for _, c := range copies {
		hashed, err := schema.HashFile(c.file.Path)
		if err != nil {
			return nil, err
		}
		c.fileHash = hashed.SHA256
	}
	slices.SortFunc(copies, func(a, b *batchCopy) int {
		return cmp.Or(a.record.AsOf.Compare(b.record.AsOf), a.record.Root.Compare(b.record.Root), a.hash.Compare(b.hash),
			trueFirst(a.fileHash == a.record.File.SHA256, b.fileHash == b.record.File.SHA256), a.fileHash.Compare(b.fileHash),
			trueFirst(a.file.IsPublic, b.file.IsPublic), trueFirst(a.IsFleeting, b.IsFleeting), cmp.Compare(a.file.Name, b.file.Name))
	})
	return slices.CompactFunc(copies, func(a, b *batchCopy) bool { return a.hash == b.hash && a.fileHash == b.fileHash }), nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// storable gives the copy as the warehouse keeps it: as served if it is gzip,
// and otherwise its capsules, unchanged, as gzipped lines.
func (c *batchCopy) storable(scratch string) (schema.File, error) {
	reader, err := openCapsules(c.file.Path, c.record.File.InflationLimit())
	if err != nil {
		return schema.File{}, err
	}
	defer reader.close()
	if reader.isGzip {
		return schema.File{SHA256: c.fileHash, Path: c.file.Path}, nil
	}
	rows := make([]int, c.record.Capsules)
	for i := range rows {
		rows[i] = i
	}
	paths, err := reader.split(scratch, rows)
	if err != nil {
		return schema.File{}, err
	}
	return schema.HashFile(paths[0])
}
