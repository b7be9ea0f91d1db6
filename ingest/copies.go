package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"almanac/internal/wire"
	"almanac/schema"
)

// batchCopy is one capsules file that claims to be a record's batch.
type batchCopy struct {
	*verdict
	file     file
	fileHash wire.Hash
}

// copiesOf lists the distinct copies of each wanted batch, the best first:
// whatever the order of the sources, the same copy is stored.
func (l *loader) copiesOf(ctx context.Context, records []*verdict, found finds) ([]*batchCopy, error) {
	var copies []*batchCopy
	for _, v := range records {
		for _, f := range v.capsules {
			copies = append(copies, &batchCopy{verdict: v, file: f})
		}
	}
	matched, err := l.matchLoose(ctx, copies, found)
	if err != nil {
		return nil, err
	}
	copies = slices.DeleteFunc(append(copies, matched...), func(c *batchCopy) bool {
		return !l.held.wants(c.record.Root.String(), c.file.isPublic)
	})
	for _, c := range copies {
		hashed, err := schema.HashFile(c.file.path)
		if err != nil {
			return nil, err
		}
		c.fileHash = hashed.SHA256
	}
	slices.SortFunc(copies, func(a, b *batchCopy) int {
		return cmp.Or(a.record.AsOf.Compare(b.record.AsOf), a.record.Root.Compare(b.record.Root), a.hash.Compare(b.hash),
			trueFirst(a.fileHash == a.record.File.SHA256, b.fileHash == b.record.File.SHA256), a.fileHash.Compare(b.fileHash),
			trueFirst(a.file.isPublic, b.file.isPublic), cmp.Compare(a.file.name, b.file.name))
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
	reader, err := openCapsules(c.file.path, c.record.File.InflationLimit())
	if err != nil {
		return schema.File{}, err
	}
	defer reader.close()
	if reader.encoding == gzipped {
		return schema.File{SHA256: c.fileHash, Path: c.file.path}, nil
	}
	lines, err := createLines(scratch)
	if err != nil {
		return schema.File{}, err
	}
	for err == nil {
		var capsule []byte
		if capsule, _, err = reader.next(); err == nil {
			lines.add(capsule)
		}
	}
	if closing := lines.close(); closing != nil || !errors.Is(err, io.EOF) {
		return schema.File{}, cmp.Or(closing, err)
	}
	return schema.HashFile(lines.file.Name())
}
