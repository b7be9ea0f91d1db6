package ingest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

// forbiddenBatch is signed, and has a capsule with a nested key that the format bans.
func forbiddenBatch(p *synth.Publisher, name string) *synth.Batch {
	return p.Batch(name, morning, []synth.Capsule{{Kind: "measurement.test", Subject: name, State: "UP", Observed: `{"tool":{"action":"x"}}`}})
}

// holds reports whether the warehouse has these bytes, loaded or kept.
func holds(t *testing.T, db *schema.DB, data []byte) bool {
	return schematest.Value[bool](t, db, `SELECT ? IN (
		SELECT sha256 FROM store.files
		UNION SELECT unnest([sha256(document), sha256(sidecar)]) FROM (SELECT document, sidecar FROM store.documents UNION SELECT document, sidecar FROM store.kept))`,
		wire.Sum(data).String())
}

func TestWhateverIsWrongWithAPublicationItIsKeptAndItsGoodBatchLoads(t *testing.T) {
	t.Parallel()
	publisher, db := synth.NewPublisher(""), schematest.Warehouse(t, schema.Options{})
	resign := func(s *wire.Signed, old, text string) {
		*s = publisher.Sign(bytes.Replace(s.Document, []byte(old), []byte(text), 1), wire.Payload{})
	}
	for name, c := range map[string]struct {
		damage  func(p *synth.Publication, other *synth.Batch)
		batches int
		refusal string
	}{
		"miscounted": {func(p *synth.Publication, _ *synth.Batch) { resign(&p.Signed, `total": 3`, `total": 4`) }, 2, "n_capsules_total"},
		"retyped":    {func(p *synth.Publication, _ *synth.Batch) { resign(&p.Signed, `"as_of": "`, `"as_of": 1, "was": "`) }, 2, "as_of"},
		"edited":     {func(p *synth.Publication, _ *synth.Batch) { p.Document = append(p.Document, ' ') }, 2, "not the file that was signed"},
		"unsigned":   {func(p *synth.Publication, _ *synth.Batch) { p.Sidecar = nil }, 2, "unsigned"},
		"forbidden":  {func(_ *synth.Publication, b *synth.Batch) { *b = *forbiddenBatch(publisher, "forbidden") }, 1, `forbidden key "action"`},
		"cut":        {func(_ *synth.Publication, b *synth.Batch) { b.Gzip = b.Gzip[:50] }, 1, "cut short"},
		"record":     {func(_ *synth.Publication, b *synth.Batch) { b.Document = append(b.Document, ' ') }, 1, "not the file that was signed"},
		"pending":    {func(_ *synth.Publication, b *synth.Batch) { b.Sidecar = nil }, 1, ""},
	} {
		good, other := batchOf(publisher, "good-"+name, 2), batchOf(publisher, name, 1)
		p := synth.NewPublisher("").Publish(morning, good, other)
		c.damage(p, other)
		s := newSite(t, p)
		served := testkit.Tree(t, s.dir, "v0.2")
		for path, data := range served {
			if len(data) == 0 {
				testkit.Check(t, os.Remove(filepath.Join(s.dir, path)))
			}
		}
		report, err := fetchInto(t, db, ingest.Remote{}, s.URL)
		testkit.Check(t, err)
		testkit.Equal(t, name+": batches", report.Batches, c.batches)
		testkit.Equal(t, fmt.Sprint(name, ": is refused: ", report.Refusals), len(report.Refusals) == 1, c.refusal != "")
		for _, refusal := range report.Refusals {
			testkit.Fails(t, &refusal.Fault, c.refusal)
			testkit.Equal(t, name+": said to be kept", refusal.IsKept, true)
		}
		for path, data := range served {
			testkit.Equal(t, name+": holds "+path, len(data) == 0 || holds(t, db, data), true)
		}
	}
}

func TestWhatIsKeptIsTriedAgainOnlyWithANewKey(t *testing.T) {
	t.Parallel()
	publisher, db := synth.NewPublisher(""), schematest.Warehouse(t, schema.Options{})
	_, err := fetchInto(t, db, ingest.Remote{}, newSite(t, publisher.Publish(morning, forbiddenBatch(publisher, "a"))).URL)
	testkit.Check(t, err)
	local := forbiddenBatch(publisher, "local")
	testkit.Equal(t, "a folder's refused file is kept", load(t, db, publisher.Key, folderOf(t, local)).Refusals[0].IsKept || holds(t, db, local.Gzip), false)

	next, newKey := folderOf(t, batchOf(publisher, "b", 1)), synth.NewPublisher("did:web:synthetic.example#2").Key
	for i, key := range []wire.Key{publisher.Key, newKey, newKey} {
		report := load(t, db, key, next)
		testkit.Equal(t, fmt.Sprint("tried by ingest ", i, ", and news"), fmt.Sprint(len(report.Refusals), report.HasNewRefusals()), fmt.Sprint(i%2, false))
	}
}

func TestPastItsLimitAnIngestSaysWhatItDidNotKeep(t *testing.T) {
	publisher, db := synth.NewPublisher(""), schematest.Warehouse(t, schema.Options{})
	a, b := forbiddenBatch(publisher, "a"), forbiddenBatch(publisher, "b")
	ingest.SetKeepLimit(t, int64(len(a.Document)+len(a.Sidecar)+len(a.Gzip))*3/2)
	s := newSite(t, publisher.Publish(morning, a, b))
	for _, wanted := range []string{"1 true", "2 false"} {
		report, err := fetchInto(t, db, ingest.Remote{}, s.URL)
		testkit.Check(t, err)
		isTold := slices.ContainsFunc(report.Refusals, func(r ingest.Refusal) bool { return strings.HasPrefix(r.Cause, "not kept") })
		testkit.Equal(t, "files kept, and told of others", fmt.Sprint(schematest.Value[int](t, db, "SELECT count(*) FROM store.files"), isTold), wanted)
	}
}

func TestWhatASiteServedOutlivesAFailureToLoadIt(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	s := newSite(t, publisher.Publish(morning, batchOf(publisher, "a", 1)))
	warehouse := schema.Options{Path: filepath.Join(t.TempDir(), "almanac.duckdb")}
	o := ingest.Options{Sources: []string{s.URL}, Keys: wire.Keys{publisher.Key}}
	unlock, err := warehouse.Lock(t.Context(), warehouse.Path+".lock")
	testkit.Check(t, err)
	_, err = ingest.Into(t.Context(), warehouse, o)
	testkit.Fails(t, err, "is in use")
	testkit.Check(t, unlock())

	s.Lock()
	s.dir = treeOf(t, publisher.Publish(morning.AddDate(0, 0, 1), batchOf(publisher, "a", 2)))
	s.Unlock()
	report, err := ingest.Into(t.Context(), warehouse, o)
	testkit.Check(t, err)
	testkit.Equal(t, "indexes and capsules of both days", fmt.Sprint(report.Indexes, report.Capsules, report.Refusals), "2 3 []")
	_, err = os.Stat(warehouse.Path + ".downloads")
	testkit.Equal(t, "the downloads are gone", os.IsNotExist(err), true)
}
