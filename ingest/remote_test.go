package ingest_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"almanac/ingest"
	"almanac/ingest/source"
	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

// site serves one publication at a time, and a page with status 200 for anything else.
type site struct {
	*httptest.Server
	sync.Mutex
	dir string
	// intercept may answer a request itself.
	intercept func(http.ResponseWriter, *http.Request) bool
	capsules  int
}

func newSite(t *testing.T, p *synth.Publication) *site {
	s := &site{dir: treeOf(t, p)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		if strings.HasSuffix(r.URL.Path, ".gz") {
			s.capsules++
		}
		if s.intercept != nil && s.intercept(w, r) {
			return
		}
		relative, isInside := strings.CutPrefix(r.URL.Path, "/measurement-capsules/")
		data, err := os.ReadFile(filepath.Join(s.dir, relative))
		if err != nil || !isInside {
			data = []byte("\n<!doctype html><title>Home</title>")
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}))
	t.Cleanup(s.Close)
	return s
}

func treeOf(t *testing.T, p *synth.Publication) string {
	dir := t.TempDir()
	testkit.Check(t, p.Write(dir, time.Time{}))
	return dir
}

func fetchInto(t *testing.T, db *schema.DB, remote ingest.Remote, sources ...string) (ingest.Report, error) {
	remote.HTTP.Wait = fetch.NoWait
	return ingest.Ingest(t.Context(), db, ingest.Options{Sources: sources, Keys: wire.Keys{synth.NewPublisher("").Key}, Remote: remote})
}

func shown(t *testing.T, db *schema.DB) int {
	return schematest.Value[int](t, db, "SELECT count(*) FROM batches WHERE is_shown")
}

func TestSite(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	twin := batchOf(publisher, "other", 2)
	twin.Record.Adapter = "a"
	twin.Signed = publisher.SignRecord(twin.Record)
	s := newSite(t, publisher.Publish(morning, batchOf(publisher, "a", 1), twin, batchOf(publisher, "gone", 4), batchOf(publisher, "half", 8)))
	testkit.Check(t, os.RemoveAll(s.dir+"/v0.2/gone"))
	testkit.Check(t, os.Remove(s.dir+"/v0.2/half/capsules.jsonl.gz"))
	db := schematest.Warehouse(t, schema.Options{})

	report, err := fetchInto(t, db, ingest.Remote{}, s.URL)
	testkit.Check(t, err)
	testkit.Equal(t, "capsules, under the slug rule", fmt.Sprint(report.Capsules, report.Refusals), "3 []")
	testkit.Equal(t, "a page means missing", statuses(t, db), "missing missing verified verified")
	testkit.Equal(t, "shown from an unknown host", shown(t, db), 0)

	_, err = fetchInto(t, db, ingest.Remote{Site: s.URL}, s.URL+"/measurement-capsules/latest.json")
	testkit.Check(t, err)
	testkit.Equal(t, "shown from the publisher's site", shown(t, db), 2)

	_, err = fetchInto(t, db, ingest.Remote{}, s.URL+"/elsewhere")
	testkit.Fails(t, err, "found nothing to load")
	_, err = source.Open("http://publisher.example/", source.Remote{})
	testkit.Fails(t, err, "plain http is for loopback only")
}

func TestSiteReplacesItsPublicationMidFetch(t *testing.T) {
	t.Parallel()
	for _, trigger := range []string{"index.signed.json", "record.json", "record.signed.json", "capsules.jsonl.gz"} {
		publisher := synth.NewPublisher("")
		s := newSite(t, publisher.Publish(morning, batchOf(publisher, "a", 1)))
		next := treeOf(t, publisher.Publish(morning.AddDate(0, 0, 1), batchOf(publisher, "a", 2)))
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, "/"+trigger) {
				s.dir = next
			}
			return false
		}
		report, err := fetchInto(t, schematest.Warehouse(t, schema.Options{}), ingest.Remote{}, s.URL)
		testkit.Check(t, err)
		testkit.Equal(t, "capsules and refusals when replaced at "+trigger, fmt.Sprint(report.Capsules, report.Refusals), "2 []")
	}
}

func TestSiteFaults(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	s := newSite(t, publisher.Publish(morning, batchOf(publisher, "a", 1), batchOf(publisher, "b", 2)))
	db := schematest.Warehouse(t, schema.Options{})
	answer := func(respond http.HandlerFunc) (ingest.Report, error) {
		s.Lock()
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if respond == nil || !strings.HasSuffix(r.URL.Path, "/b/capsules.jsonl.gz") {
				return false
			}
			respond(w, r)
			return true
		}
		s.Unlock()
		return fetchInto(t, db, ingest.Remote{}, s.URL)
	}
	report, err := answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	testkit.Fails(t, err, "502")
	testkit.Equal(t, "what was fetched is kept", report.Capsules, 1)

	report, err = answer(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(testkit.Gzip([]byte("{}"))) })
	testkit.Check(t, err)
	testkit.Equal(t, "damage is a refusal", report.HasNewRefusals(), true)

	report, err = answer(nil)
	testkit.Check(t, err)
	testkit.Equal(t, "a good copy loads", report.Capsules, 2)
	s.Lock()
	s.capsules = 0
	s.Unlock()
	_, err = answer(nil)
	testkit.Check(t, err)
	s.Close()
	testkit.Equal(t, "downloads of what is held", s.capsules, 0)
	_, err = answer(nil)
	testkit.Fails(t, err, "cannot reach")
}

func hubRemote(h *hubtest.Hub, token hub.Token) ingest.Remote {
	return ingest.Remote{Hub: func() (*hub.Client, error) { return h.Client(token), nil }}
}

func TestHub(t *testing.T) {
	t.Parallel()
	publisher := synth.NewPublisher("")
	a, b := batchOf(publisher, "a", 3), batchOf(publisher, "b", 4)
	first := publisher.Publish(morning, a)
	final := publisher.Publish(morning.Add(time.Hour), a, b)
	h := hubtest.New(t, hubtest.Options{PageSize: 3})
	const stem = "measurement-index/2026-09-26/measurement-index-v0.2-2026-09-26"
	h.Seed("p/indexes", hubtest.Files{
		stem + ".json": final.Document, stem + ".signed.json": final.Sidecar, stem + ".json.ots": {0}, stem + ".rekor-entry.json": []byte("{}"),
		stem + ".superseded-1.json": first.Document, stem + ".signed.superseded-1.json": first.Sidecar,
	})
	h.SeedDir("p/capsules", treeOf(t, final))
	commit := h.Seed("p/capsules", hubtest.Files{"v0.2/b/capsules.jsonl.gz": nil, "data/capsules.parquet": parquetOf(t, gunzip(t, a.Gzip), gunzip(t, b.Gzip))})
	h.SetAccess("p/capsules", hubtest.Private)
	h.Inject(hubtest.Tree, 1, hubtest.RateLimited(1))
	h.Inject(hubtest.Download, 1, hubtest.WrongBytes())
	h.Inject(hubtest.Download, 1, hubtest.Cut())
	db := schematest.Warehouse(t, schema.Options{})
	sources := []string{"hf://datasets/p/indexes", "hf://datasets/p/capsules"}

	report, err := fetchInto(t, db, hubRemote(h, ""), sources...)
	testkit.Fails(t, err, "private")
	testkit.Equal(t, "indexes from the source that answered", report.Indexes, 2)

	report, err = fetchInto(t, db, hubRemote(h, hubtest.Token), sources...)
	testkit.Check(t, err)
	testkit.Equal(t, "capsules and refusals", fmt.Sprint(report.Capsules, report.Refusals), "7 []")
	testkit.Equal(t, "commit", schematest.Value[string](t, db, "SELECT commit FROM sources WHERE NOT is_public"), commit)

	for _, access := range []hubtest.Access{hubtest.Private, hubtest.Gated, hubtest.Public, hubtest.Public} {
		wasShown := shown(t, db) > 0
		h.SetAccess("p/capsules", access)
		h.ForgetRequests()
		_, err = fetchInto(t, db, hubRemote(h, hubtest.Token), sources...)
		testkit.Check(t, err)
		testkit.Equal(t, "both are shown", shown(t, db) == 2, access == hubtest.Public)
		testkit.Equal(t, "none is shown", shown(t, db) == 0, access != hubtest.Public)
		testkit.Equal(t, fmt.Sprint("nothing is downloaded, of ", h.Downloads()), len(h.Downloads()) == 0, access != hubtest.Public || wasShown)
	}
	testkit.Check(t, db.Exec(t.Context(), "CHECKPOINT"))
	testkit.Equal(t, "the token is in the warehouse", slices.ContainsFunc([]string{"events", "sources", "store.documents"}, func(table string) bool {
		return schematest.Value[bool](t, db, "SELECT count(*) > 0 FROM query_table(?) AS r WHERE contains(r::VARCHAR, ?)", table, hubtest.Token)
	}), false)
}
