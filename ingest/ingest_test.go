package ingest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"

	"almanac/ingest"
	"almanac/internal/progress"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

var morning = time.Date(2026, 9, 26, 8, 0, 0, 0, time.UTC)

// batchOf signs n capsules of one kind, which name tells from other batches' capsules.
func batchOf(p *synth.Publisher, name string, n int) *synth.Batch {
	return p.BatchOf(name, morning, "measurement.test", n, func(i int) synth.Capsule {
		return synth.Capsule{Kind: "measurement.test", Subject: fmt.Sprint(name, i), State: "UP", ObservedAt: "2026-09-26T05:00:00Z"}
	})
}

func load(t *testing.T, db *schema.DB, key wire.Key, sources ...string) ingest.Report {
	t.Helper()
	report, err := ingest.Ingest(t.Context(), db, ingest.Options{Sources: sources, Keys: wire.Keys{key}})
	testkit.Check(t, err)
	return report
}

func folderOf(t *testing.T, batches ...*synth.Batch) string {
	t.Helper()
	dir := t.TempDir()
	for i, batch := range batches {
		testkit.Check(t, batch.Write(filepath.Join(dir, fmt.Sprint(i))))
	}
	return dir
}

func gunzip(t *testing.T, data []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(data))
	testkit.Check(t, err)
	text, err := io.ReadAll(reader)
	testkit.Check(t, err)
	return text
}

func statuses(t *testing.T, db *schema.DB) string {
	t.Helper()
	return schematest.Value[string](t, db, "SELECT string_agg(status, ' ' ORDER BY status) FROM batches")
}

func TestADamagedBatchIsRefusedWholeAndAGoodCopyLoadsLater(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	good, victim := batchOf(publisher, "good", 5), batchOf(publisher, "victim", 5000)
	lines := bytes.SplitAfter(gunzip(t, victim.Gzip), []byte("\n"))[:5000]
	_, stranger := synth.Capsule{Kind: "measurement.test", Subject: "stranger", State: "UP"}.Seal()
	_, otherKind := synth.Capsule{Kind: "other", State: "UP"}.Seal()
	withLine := func(i int, line []byte) []byte {
		return testkit.Gzip(bytes.Join(slices.Replace(slices.Clone(lines), i, i+1, append(line, '\n')), nil))
	}
	miscounted := victim.Record
	miscounted.States = map[string]int{"UP": 4999, "DOWN": 1}

	db := schematest.Warehouse(t, schema.Options{})
	for refusal, damage := range map[string]func(*synth.Batch){
		"line 4321: capsule id does not recompute": func(b *synth.Batch) {
			b.Gzip = withLine(4320, bytes.Replace(lines[4320], []byte("UP"), []byte("UQ"), 1))
		},
		"Merkle root does not recompute":        func(b *synth.Batch) { b.Gzip = withLine(7, stranger) },
		"line 8: capsule is not of its batch's": func(b *synth.Batch) { b.Gzip = withLine(7, otherKind) },
		"occurs twice":                          func(b *synth.Batch) { b.Gzip = withLine(7, lines[8]) },
		"found 4999, wanted 5000":               func(b *synth.Batch) { b.Gzip = withLine(7, nil) },
		"line 1: invalid JSON":                  func(b *synth.Batch) { b.Gzip = []byte("<html>Not found</html>") },
		"damaged or cut short":                  func(b *synth.Batch) { b.Gzip = b.Gzip[:len(b.Gzip)/2] },
		"inflates past the limit": func(b *synth.Batch) {
			b.Gzip = withLine(7, bytes.Repeat([]byte("\n"), int(b.Record.File.InflationLimit())))
		},
		"line 8: capsule is over the limit of 4": func(b *synth.Batch) { b.Gzip = withLine(7, bytes.Repeat([]byte("x"), wire.MaxCapsuleBytes+3)) },
		"1/capsules.jsonl.gz": func(b *synth.Batch) {
			b.Gzip = append([]byte("PAR1"), bytes.Repeat([]byte("\x08\x00\x00\x00PAR1"), 9)...)
		},
		"counts of states":                   func(b *synth.Batch) { b.Signed = publisher.SignRecord(miscounted) },
		"record.json: not the file that was": func(b *synth.Batch) { b.Document = bytes.Replace(b.Document, []byte("csoai"), []byte("csoaj"), 1) },
		"record.signed.json: payload hash":   func(b *synth.Batch) { b.Sidecar = bytes.Replace(b.Sidecar, []byte("5000"), []byte("5001"), 1) },
	} {
		damaged := *victim
		damage(&damaged)
		dir := folderOf(t, good, &damaged)
		for _, isNew := range []bool{true, false} {
			report := load(t, db, publisher.Key, dir)
			if len(report.Refusals) != 1 || !strings.Contains(report.Refusals[0].Error(), refusal) || report.HasNewRefusals() != isNew {
				t.Errorf("found %v, wanted one refusal that says %q, new: %t", report.Refusals, refusal, isNew)
			}
		}
		testkit.Equal(t, refusal, statuses(t, db), "refused verified")
		testkit.Equal(t, "rows after "+refusal, schematest.Value[int](t, db, "SELECT count(*) FROM store.capsules"), 5)
	}
	testkit.Equal(t, "capsules of the good copy", load(t, db, publisher.Key, folderOf(t, victim)).Capsules, 5000)
	testkit.Equal(t, "in the end", statuses(t, db), "verified verified")
}

type parquetRow struct {
	Batch   string `parquet:"batch"`
	Capsule string `parquet:"capsule_json"`
}

func parquetOf(t *testing.T, texts ...[]byte) []byte {
	t.Helper()
	var rows []parquetRow
	for i, text := range texts {
		for line := range bytes.Lines(text) {
			rows = append(rows, parquetRow{fmt.Sprint(i), string(bytes.TrimSpace(line))})
		}
	}
	var file bytes.Buffer
	testkit.Check(t, parquet.Write(&file, rows))
	return file.Bytes()
}

func TestAResavedCopyOfTheRealBatchIsTheSameBatch(t *testing.T) {
	t.Parallel()
	real := testkit.Data(t, "real/batches/2026-09-26-cross_ledger")
	served, err := os.ReadFile(filepath.Join(real, "capsules.jsonl.gz"))
	testkit.Check(t, err)
	text := gunzip(t, served)
	lines := slices.Collect(bytes.Lines(text))
	slices.Reverse(lines)
	var indented, wide []byte
	for _, line := range lines {
		value := jsontext.Value(bytes.Clone(line))
		testkit.Check(t, value.Indent(jsontext.EscapeForHTML(true)))
		indented = append(append(indented, value...), '\n')
	}
	for _, unit := range utf16.Encode([]rune("\ufeff" + string(text))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, c := range []struct {
		name string
		data []byte
	}{
		{"capsules.jsonl", text},
		{"capsules.jsonl.gz", text},
		{"capsules.jsonl", append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)},
		{"capsules.jsonl", wide},
		{"capsules.jsonl.gz", testkit.Gzip(bytes.TrimSpace(bytes.Join(lines, nil)))},
		{"capsules.json", indented},
		{"capsules.parquet", parquetOf(t, text)},
		{"elsewhere/Copy of it.jsonl", text},
	} {
		dir := t.TempDir()
		testkit.Check(t, os.CopyFS(dir, os.DirFS(real)))
		testkit.Check(t, os.Remove(filepath.Join(dir, "capsules.jsonl.gz")))
		testkit.WriteFile(t, filepath.Join(dir, c.name), c.data)
		db := schematest.Warehouse(t, schema.Options{})
		report := load(t, db, wire.BoardKey, dir)
		testkit.Equal(t, fmt.Sprint(c.name, report.Refusals), schematest.Value[string](t, db, "SELECT string_agg(body || chr(10), '' ORDER BY capsule_id) FROM capsules"), string(text))
		rechecked, err := ingest.Recheck(t.Context(), db, "", progress.Display{})
		testkit.Check(t, err)
		testkit.Equal(t, "verified again from what was stored", rechecked.Capsules-len(rechecked.Faults), 56)
	}
}

func TestOneParquetFileHoldsManyBatchesForRecordsLoadedEarlier(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	a, b := batchOf(publisher, "a", 3), batchOf(publisher, "b", 4)
	dir := folderOf(t, a, b)
	testkit.Check(t, cmp.Or(os.Remove(dir+"/0/capsules.jsonl.gz"), os.Remove(dir+"/1/capsules.jsonl.gz")))
	db := schematest.Warehouse(t, schema.Options{})
	testkit.Equal(t, "missing", load(t, db, publisher.Key, dir).Missing, 2)

	file := filepath.Join(t.TempDir(), "all.parquet")
	testkit.WriteFile(t, file, parquetOf(t, gunzip(t, a.Gzip), bytes.Replace(gunzip(t, b.Gzip), []byte("UP"), []byte("UQ"), 1)))
	report := load(t, db, publisher.Key, file)
	testkit.Equal(t, "capsules", report.Capsules, 3)
	testkit.Fails(t, &report.Refusals[0].Fault, "line 4: capsule id does not recompute")
	testkit.WriteFile(t, file, parquetOf(t, gunzip(t, a.Gzip), gunzip(t, b.Gzip)))
	testkit.Equal(t, "capsules", load(t, db, publisher.Key, file).Capsules, 4)
}

func TestArchives(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	var zipFile, tarFile, escaping, bomb bytes.Buffer
	zipper, tarrer := zip.NewWriter(&zipFile), tar.NewWriter(&tarFile)
	testkit.Check(t, cmp.Or(zipper.AddFS(os.DirFS(folderOf(t, batchOf(publisher, "a", 2)))), zipper.Close()))
	testkit.Check(t, cmp.Or(tarrer.AddFS(os.DirFS(folderOf(t, batchOf(publisher, "b", 3)))), tarrer.Close()))
	for name, file := range map[string]*bytes.Buffer{"../record.json": &escaping, "capsules.jsonl": &bomb} {
		zipper = zip.NewWriter(file)
		entry, err := zipper.Create(name)
		testkit.Check(t, err)
		_, err = entry.Write(make([]byte, 6*wire.MaxDocumentBytes))
		testkit.Check(t, cmp.Or(err, zipper.Close()))
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{"a.zip": zipFile.Bytes(), "b.tar.gz": testkit.Gzip(tarFile.Bytes()), "escaping.zip": escaping.Bytes(), "bomb.zip": bomb.Bytes()} {
		testkit.WriteFile(t, filepath.Join(dir, name), data)
	}
	db := schematest.Warehouse(t, schema.Options{})
	testkit.Equal(t, "capsules", load(t, db, publisher.Key, dir+"/a.zip", dir+"/b.tar.gz").Capsules, 5)
	for name, refusal := range map[string]string{"escaping.zip": "stays inside the archive", "bomb.zip": "inflates past the limit"} {
		_, err := ingest.Ingest(t.Context(), db, ingest.Options{Sources: []string{filepath.Join(dir, name)}})
		testkit.Fails(t, err, refusal)
	}
}

func TestTheOrderOfCopiesDoesNotMatter(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	batch := batchOf(publisher, "a", 3)
	resaved, damaged := *batch, *batch
	resaved.Gzip, damaged.Gzip = gunzip(t, batch.Gzip), batch.Gzip[:40]
	for _, copies := range [][]*synth.Batch{{&damaged, &resaved, batch, batch}, {batch, &resaved, &damaged}} {
		db := schematest.Warehouse(t, schema.Options{})
		report := load(t, db, publisher.Key, folderOf(t, copies...))
		testkit.Equal(t, "capsules and refusals", fmt.Sprint(report.Capsules, len(report.Refusals)), "3 1")
		testkit.Equal(t, "the file kept", schematest.Value[string](t, db, "SELECT string_agg(sha256) FROM store.files"), batch.Record.File.SHA256.String())
	}
}

func TestWhatWaitsForItsKeyIsKeptAndLoadsWithoutItsSource(t *testing.T) {
	t.Parallel()
	old, rotated := synth.NewPublisher("did:web:p.example#1"), synth.NewPublisher("did:web:p.example#2")
	db := schematest.Warehouse(t, schema.Options{})
	known, overwritten := folderOf(t, batchOf(old, "a", 1)), t.TempDir()
	testkit.Check(t, rotated.Publish(morning, batchOf(rotated, "b", 4)).Write(overwritten, time.Time{}))
	testkit.Equal(t, "refusals", len(load(t, db, old.Key, known, overwritten).Refusals), 2)
	testkit.Check(t, os.RemoveAll(overwritten))

	report := load(t, db, rotated.Key, known)
	testkit.Equal(t, "indexes and capsules", fmt.Sprint(report.Indexes, report.Capsules), "1 4")
	testkit.Equal(t, "with the keys remembered", load(t, db, old.Key, folderOf(t, batchOf(rotated, "c", 2))).Capsules, 2)

	_, err := ingest.Ingest(t.Context(), db, ingest.Options{Sources: []string{known}, Keys: wire.Keys{wire.BoardKey}})
	testkit.Fails(t, err, "follows one publisher")
}

func TestIndexesAreCheckedOnceTheirBatchesAndNeighboursAreHeld(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	a, b := batchOf(publisher, "a", 3), batchOf(publisher, "b", 2)
	first, reissued := publisher.Publish(morning, a), publisher.Publish(morning.Add(time.Hour), a, b)
	next := publisher.Publish(morning.AddDate(0, 0, 3), b)
	wrong := next.Index
	wrong.Root[0] ^= 1
	wrong.Sequence, wrong.AsOf = 7, wrong.AsOf.Add(time.Hour)

	db := schematest.Warehouse(t, schema.Options{})
	checks := func() string {
		return schematest.Value[string](t, db, "SELECT string_agg(root_check || '/' || chain_check, ' ' ORDER BY as_of) FROM indexes")
	}
	indexes := func(publications ...*synth.Publication) string {
		dir := t.TempDir()
		for i, p := range publications {
			testkit.Check(t, p.WriteIndex(filepath.Join(dir, fmt.Sprint(i))))
		}
		return dir
	}
	report := load(t, db, publisher.Key, indexes(first, next, &synth.Publication{Signed: publisher.SignIndex(wrong)}), folderOf(t, a))
	testkit.Equal(t, "missing and refused", fmt.Sprint(report.Missing, len(report.Refusals)), "1 0")
	testkit.Equal(t, "checks", checks(), "passed/unchecked unchecked/unchecked unchecked/unchecked")

	report = load(t, db, publisher.Key, indexes(reissued), folderOf(t, b))
	testkit.Equal(t, "checks", checks(), "passed/unchecked passed/passed passed/passed failed/failed")
	testkit.Fails(t, &report.Refusals[0].Fault, "index_root: Merkle root does not recompute")
	testkit.Fails(t, &report.Refusals[1].Fault, "chain_seq: found 7, wanted 1")
}

func TestVerifyListsEveryFault(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	batch := batchOf(publisher, "a", 5)
	batch.Gzip = bytes.Replace(gunzip(t, batch.Gzip), []byte("UP"), []byte("UQ"), 3)
	report, _, err := ingest.Verify(t.Context(), schema.Options{}, ingest.Options{Sources: []string{folderOf(t, batch, batchOf(publisher, "b", 2))}, Keys: wire.Keys{publisher.Key}})
	testkit.Check(t, err)
	testkit.Equal(t, "capsules and faults", fmt.Sprint(report.Capsules, len(report.Refusals)), "2 3")
}
