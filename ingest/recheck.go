package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unsafe"

	"almanac/ingest/source"
	"almanac/internal/group"
	"almanac/internal/progress"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// Rechecked says what Recheck verified again, and what no longer holds.
type Rechecked struct {
	Documents int           `json:"documents"`
	Batches   int           `json:"batches"`
	Capsules  int           `json:"capsules"`
	Faults    []*wire.Fault `json:"faults"`
}

// Recheck verifies the stored bytes again, and compares the stored rows with
// what those bytes give. With a day it takes only the batches that arrived then. It writes nothing.
func Recheck(ctx context.Context, db *schema.DB, day string, display progress.Display) (r Rechecked, err error) {
	l := &loader{db: db}
	if l.trusted, err = trustedKeys(ctx, db, nil); err != nil {
		return r, err
	}
	if l.scratch, err = os.MkdirTemp("", "almanac-replay-"); err != nil {
		return r, err
	}
	defer os.RemoveAll(l.scratch)
	records, err := l.recheckDocuments(ctx, &r)
	if err != nil {
		return r, err
	}
	batches, err := schema.Rows[storedBatch](ctx, db, sql.Query("ingest/stored_batches"), day)
	if err != nil {
		return r, err
	}
	bar := display.Count("verifying stored batches", int64(len(batches)))
	defer bar.Done()
	for _, some := range group.BySize(batches, groupCapsules, func(b storedBatch) int { return b.NCapsules }) {
		if err := l.recheckBatches(ctx, some, records, &r); err != nil {
			return r, err
		}
		bar.Add(int64(len(some)))
	}
	return r, nil
}

type storedBatch struct {
	BatchKey                            int32
	BatchRoot, RecordSHA256, FileSHA256 wire.Hash
	Kind                                string
	AsOf                                time.Time
	FirstKey                            int64
	NCapsules                           int
}

func (l *loader) recheckDocuments(ctx context.Context, r *Rechecked) (map[wire.Hash]*verdict, error) {
	documents, err := storedDocuments(ctx, l.db, "SELECT sha256 FROM store.documents")
	if err != nil {
		return nil, err
	}
	verified := map[wire.Hash]*verdict{}
	derived := changes{rows: map[string][]schema.Row{"records": nil, "indexes": nil, "listings": nil, "listed_states": nil}}
	for _, v := range documents {
		r.Documents++
		if v.verify(l.trusted); v.fault != nil {
			r.Faults = append(r.Faults, v.fault)
			continue
		}
		v.hash = wire.Sum(v.Document)
		verified[v.hash] = v
		v.addRows(&derived)
	}
	for _, table := range slices.Sorted(maps.Keys(derived.rows)) {
		if err := l.db.Exec(ctx, "CREATE OR REPLACE TEMP TABLE derived AS FROM store."+table+" LIMIT 0"); err != nil {
			return nil, err
		}
		if err := l.db.Append("temp.derived", derived.rows[table]); err != nil {
			return nil, err
		}
		rows, err := schema.Rows[string](ctx, l.db, fmt.Sprintf(
			"SELECT DISTINCT #1 FROM ((FROM derived EXCEPT ALL FROM store.%[1]s) UNION ALL (FROM store.%[1]s EXCEPT ALL FROM derived)) ORDER BY 1", table))
		if err != nil {
			return nil, err
		}
		for _, hash := range rows {
			r.Faults = append(r.Faults, &wire.Fault{File: "store." + table, Cause: "the rows of document " + hash + " are not what its signed bytes say"})
		}
	}
	return verified, nil
}

func (l *loader) recheckBatches(ctx context.Context, batches []storedBatch, records map[wire.Hash]*verdict, r *Rechecked) error {
	s := &stream{ctx: ctx}
	defer s.close()
	var keys []int32
	files := make([]schema.File, len(batches))
	for i, b := range batches {
		files[i] = schema.File{SHA256: b.FileSHA256, Path: filepath.Join(l.scratch, b.BatchRoot.String())}
		defer os.Remove(files[i].Path)
	}
	faults, err := l.db.GetFiles(ctx, files)
	if err != nil {
		return err
	}
	for i, b := range batches {
		f, fault := source.File{Name: "the stored file of batch " + b.BatchRoot.Short(), Path: files[i].Path}, faults[i]
		v := records[b.RecordSHA256]
		if v == nil || v.record.Root != b.BatchRoot || v.record.Kind != b.Kind || v.record.Capsules != b.NCapsules || !v.record.AsOf.Equal(b.AsOf) {
			fault = &wire.Fault{Cause: "no stored record vouches for the batch as it is stored"}
		}
		if fault != nil {
			r.Faults = append(r.Faults, wire.At(f.Name, 0, fault))
			continue
		}
		keys = append(keys, b.BatchKey)
		s.checks = append(s.checks, &batchCheck{batchCopy: &batchCopy{verdict: v, file: f}, batchKey: b.BatchKey, firstKey: b.FirstKey, states: map[string]int{}})
		r.Batches, r.Capsules = r.Batches+1, r.Capsules+b.NCapsules
	}
	if len(keys) == 0 {
		return nil
	}
	table, err := s.asTable(l.db)
	if err != nil {
		return err
	}
	digest, err := l.db.RegisterText("digest", 2, func() func([]string) string { return digestOf })
	if err != nil {
		return err
	}
	altered, err := schema.Rows[string](ctx, l.db, fmt.Sprintf(sql.Query("ingest/altered_capsules"), digest, table), keys[0], keys[len(keys)-1], keys)
	for _, b := range s.checks {
		r.Faults = append(r.Faults, b.faults...)
	}
	for _, id := range altered[:min(len(altered), maxFaults)] {
		if !s.hasFaults.Load() { // after a fault the stream gives no more rows to compare
			r.Faults = append(r.Faults, &wire.Fault{File: "store.capsules", Cause: "capsule " + id + " is not as its signed file has it"})
		}
	}
	return err
}

func digestOf(parts []string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(unsafe.Slice(unsafe.StringData(part), len(part))) // Write only reads
	}
	return hex.EncodeToString(hash.Sum(nil))
}
