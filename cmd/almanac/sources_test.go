package main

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
	"sync/atomic"
	"testing"
	"time"

	"almanac/internal/hub/hubtest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// siteDesk is a desk whose publisher's site is on loopback, and serves the folder site.
type siteDesk struct {
	*desk
	publisher *synth.Publisher
	url       string
}

// newSiteDesk lets intercept, if given, answer a request itself.
func newSiteDesk(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *siteDesk {
	t.Parallel()
	d := &siteDesk{desk: newDesk(t), publisher: synth.NewPublisher("")}
	files := http.FileServer(http.Dir(filepath.Join(d.dir, "site")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	d.url, d.env = server.URL, append(d.env, "ALMANAC_SITE="+server.URL)
	testkit.Check(t, d.publisher.WriteKey(d.dir))
	return d
}

func morningOf(day int) time.Time { return testStart.AddDate(0, 0, day).Add(8 * time.Hour) }

func (d *siteDesk) batch(adapter string, day int, observed string) *synth.Batch {
	return d.publisher.Batch(adapter, morningOf(day), []synth.Capsule{
		{Kind: "measurement.tool_drift", Subject: adapter, State: "UP", ObservedAt: morningOf(day).Format(time.RFC3339), Observed: observed},
	})
}

// publish overwrites a folder with a day's publication, and sets the clock to an hour later.
func (d *siteDesk) publish(folder string, day int, batches ...*synth.Batch) {
	testkit.Check(d, os.RemoveAll(filepath.Join(d.dir, folder)))
	testkit.Check(d, d.publisher.Publish(morningOf(day), batches...).Write(filepath.Join(d.dir, folder), time.Time{}))
	d.setDay(day)
}

func (d *siteDesk) setDay(day int) {
	d.env = append(d.env, "TEST_NOW="+morningOf(day).Add(time.Hour).Format(time.RFC3339))
}

// expect runs almanac, and requires its exit status and that it says each of phrases.
func (d *siteDesk) expect(status int, args string, phrases ...string) {
	d.Helper()
	command := d.command("almanac", strings.Fields(args)...)
	output, _ := command.CombinedOutput()
	isLeftOut := func(phrase string) bool { return !bytes.Contains(output, []byte(phrase)) }
	if found := command.ProcessState.ExitCode(); found != status || slices.ContainsFunc(phrases, isLeftOut) {
		d.Fatalf("almanac %s: found status %d, wanted %d with %q:\n%s", args, found, status, phrases, output)
	}
}

func TestAnEmptyFolderDoesNotCostTheSitesPublication(t *testing.T) {
	d := newSiteDesk(t, nil)
	d.publish("site", 0, d.batch("a", 0, ""))
	testkit.Check(t, os.Mkdir(filepath.Join(d.dir, "mirror"), 0o755))
	d.expect(1, "ingest --key did.json mirror "+d.url, "1 capsule in 1 new batch", "found nothing to load in mirror")
}

func TestAKeyReplacedUnderItsIDLosesNothingEvenThroughABackup(t *testing.T) {
	d := newSiteDesk(t, nil)
	d.publish("site", 0, d.batch("a", 0, ""))
	d.expect(0, "ingest --key did.json "+d.url)
	id := d.publisher.Key.ID
	d.publisher = synth.NewPublisher("did:web:synthetic.example#seed")
	d.publisher.Key.ID = id
	testkit.Check(t, d.publisher.WriteKey(filepath.Join(d.dir, "new")))
	forbidden := d.batch("b", 1, `{"tool":{"action":"x"}}`)
	d.publish("site", 1, d.batch("a", 1, ""), forbidden)
	d.expect(3, "ingest "+d.url, "signature does not verify", "(kept")

	d.expect(0, "backup saved")
	d.expect(0, "restore saved --key did.json --db restored.duckdb")
	d.publish("site", 2, d.batch("a", 2, ""))
	d.expect(3, "daily --db restored.duckdb --key new/did.json "+d.url, "2 capsules in 2 new batches, and 2 new indexes", "3 runs", `forbidden key "action"`)
	testkit.Equal(t, "key files", len(testkit.Tree(t, filepath.Join(d.dir, "export"), "archive/keys")), 2)
	d.expect(0, "verify export", "3 capsules")

	d.expect(0, "backup again --db restored.duckdb")
	d.expect(3, "restore again --key did.json --db third.duckdb", "signature does not verify")
	d.expect(0, "restore again --key did.json --key new/did.json --db third.duckdb", "3 capsules")
	d.expect(0, "backup last --db third.duckdb")
	kept := forbidden.Record.File.SHA256.String()
	testkit.Equal(t, "the refused file", wire.Sum(testkit.ReadFile(t, filepath.Join(d.dir, "last/objects", kept[:2], kept))), wire.Sum(forbidden.Gzip))
}

func TestADeadSourceFailsTheJobOnlyAtItsEnd(t *testing.T) {
	d, hub := newSiteDesk(t, nil), hubtest.New(t, hubtest.Options{})
	d.env = append(d.env, hub.Env()...)
	d.expect(1, "daily hf://datasets/p/gone", "p/gone")
	testkit.Equal(t, "a warehouse was made of nothing", exists(filepath.Join(d.dir, "almanac.duckdb")), false)
	for day := range 2 {
		d.publish("site", day, d.batch("a", day, ""))
		d.expect(1, "daily --key did.json --publish us/almanac hf://datasets/p/gone "+d.url, "1 run up to", "Exported", "Published", "almanac: hf://datasets/p/gone")
	}
	d.expect(0, "status --max-age 2h")
}

func TestMaxAgeFailsWhenRunsHaveStopped(t *testing.T) {
	d := newSiteDesk(t, nil)
	d.publish("site", 0, d.batch("a", 0, ""))
	d.expect(0, "daily --key did.json site")
	d.publish("site", 4, d.batch("a", 4, ""))
	d.expect(0, "ingest site")
	d.expect(3, "status --max-age 3d", "no run has a cutoff within --max-age")
	d.expect(0, "run")
	d.expect(0, "status --max-age 3d")
}

func TestAnIndexDatedAheadNeitherLooksFreshNorEndsTheWaiting(t *testing.T) {
	d := newSiteDesk(t, nil)
	d.publish("first", 0, d.batch("a", 0, ""))
	d.publish("late", 1, d.batch("a", 1, ""))
	d.publish("ahead", 3650, d.batch("b", 3650, ""))
	d.setDay(4)
	d.expect(0, "daily --key did.json first late/v0.2/index.json ahead", "1 run up to", "Waiting")
	d.expect(3, "status --max-age 3d", "the newest verified batch is older", "Dated ahead")
	d.expect(0, "audit", "the newest verified batch is of 2026-09-26")
	d.expect(0, "daily late", "1 run up to", "1 scored")
}

func TestATricklingSiteHoldsNeitherTheWarehouseNorTheJob(t *testing.T) {
	trickling, arrived := make(chan bool), sync.Once{}
	d := newSiteDesk(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/slow/capsules.jsonl.gz") {
			return false
		}
		arrived.Do(func() { close(trickling) })
		for ; r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			_, _ = w.Write([]byte{0})
			_ = http.NewResponseController(w).Flush()
		}
		return true
	})
	d.publish("first", 0, d.batch("a", 0, ""))
	d.publish("site", 1, d.batch("a", 1, ""), d.batch("slow", 1, ""))
	d.expect(0, "ingest --key did.json first")
	job := d.command("almanac", "daily", d.url)
	testkit.Check(t, job.Start())
	<-trickling
	d.expect(0, "run --wait 0s", "1 run up to")
	testkit.Check(t, job.Process.Kill())
	_ = job.Wait() // it was killed

	d.expect(1, "daily --source-timeout 2s "+d.url, "1 capsule in 1 new batch", "Exported", d.url+" did not finish within 2s")
}

func TestWaitingOutARateLimitIsSaid(t *testing.T) {
	var requests atomic.Int32
	d := newSiteDesk(t, func(w http.ResponseWriter, _ *http.Request) bool {
		isLimited := requests.Add(1) == 1
		if isLimited {
			w.Header().Set("Retry-After", "119")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return isLimited
	})
	d.publish("site", 0, d.batch("a", 0, ""))
	d.expect(0, "ingest --key did.json "+d.url, d.url+" is at its rate limit; waiting 2m0s", "1 new batch")
}

func TestASitesRedirectsAreFollowedWithoutTheToken(t *testing.T) {
	var tokens atomic.Int32
	d := newSiteDesk(t, func(_ http.ResponseWriter, r *http.Request) bool {
		tokens.Add(int32(len(r.Header.Values("Authorization"))))
		return false
	})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, d.url+r.URL.Path, http.StatusFound)
	}))
	t.Cleanup(front.Close)
	d.env = append(d.env, "HF_ENDPOINT="+d.url, "HF_TOKEN=secret")
	d.publish("site", 0, d.batch("a", 0, ""))
	d.expect(0, "ingest --key did.json "+front.URL, "1 capsule in 1 new batch")
	testkit.Equal(t, "tokens sent", tokens.Load(), 0)
}

func TestARunnerWithoutADiskIsToldOfARefusalOnce(t *testing.T) {
	d, hub := newSiteDesk(t, nil), hubtest.New(t, hubtest.Options{})
	d.env = append(d.env, hub.Env()...)
	bad := d.batch("bad", 0, "")
	bad.Document = append(bad.Document, ' ')
	for day, status := range []int{3, 0, 3} {
		if day == 2 {
			bad.Document = append(bad.Document, ' ')
		}
		d.publish("site", day, d.batch("a", day, ""), bad)
		d.expect(status, fmt.Sprintf("daily --db %d/a.duckdb --out %[1]d/export --key did.json --publish us/almanac %s", day, d.url), "not the file that was signed", "Published")
	}
}
