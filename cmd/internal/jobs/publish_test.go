package jobs_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/analytics/reports/reproduce"
	"almanac/cmd/internal/jobs"
	"almanac/exports/publish"
	"almanac/ingest"
	"almanac/internal/fetch"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
	"almanac/internal/manifest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

var ours = hub.Repo{Owner: "us", Name: "almanac"}

// world is the publisher's two archives and its site, on loopback.
type world struct {
	*hubtest.Hub
	t         *testing.T
	site      *httptest.Server
	siteDir   string
	publisher *synth.Publisher
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, Hub: hubtest.New(t, hubtest.Options{LFSThreshold: 20 << 10, PartSize: 4 << 10}), siteDir: t.TempDir(), publisher: synth.NewPublisher("")}
	w.site = httptest.NewServer(http.StripPrefix("/measurement-capsules", http.FileServer(http.Dir(w.siteDir))))
	t.Cleanup(w.site.Close)
	return w
}

// publishDay overwrites the site, adds the index to the archive of indexes, and on the first day fills the archive of capsules.
func (w *world) publishDay(n int) {
	archive := synth.Archive{Seed: 2, Start: start, PerDay: 30}
	p := archive.Day(w.publisher, n)
	testkit.Check(w.t, cmp.Or(os.RemoveAll(w.siteDir), p.Write(w.siteDir, time.Time{})))
	stem := fmt.Sprintf("measurement-index/%s/measurement-index-v0.2-%[1]s", archive.DayFolder(n))
	w.Seed("csoai/evidence-index", hubtest.Files{stem + ".json": p.Document, stem + ".signed.json": p.Sidecar, "index.json": []byte("{}")})
	if n == 0 {
		w.SeedDir("csoai/measurement-capsules", w.siteDir)
	}
}

func (w *world) operator(n int) *operator {
	o := newOperator(w.t, "")
	o.now, o.isShown = start.AddDate(0, 0, n).Add(9*time.Hour), false
	o.Remote = ingest.Remote{
		Hub:  func() (*hub.Client, error) { return w.Client(hubtest.Token), nil },
		HTTP: fetch.Options{Wait: fetch.NoWait}, Site: w.site.URL + "/measurement-capsules/",
	}
	return o
}

func (o *operator) dailyTo(repo hub.Repo, sources ...string) (jobs.DailyReport, error) {
	options := o.options(sources...)
	options.Publish = &publish.Options{Repo: repo}
	return o.Daily(o.Context(), options)
}

// requireWhole requires that every commit with a manifest holds each file that it lists.
func (w *world) requireWhole(repo hub.Repo) {
	w.t.Helper()
	for i, commit := range w.Commits(repo.String()) {
		if commit.Files[manifest.Name] == nil {
			testkit.Equal(w.t, "latest.json before the manifest", commit.Files["api/latest.json"] == nil, true)
			continue
		}
		m, err := manifest.Parse(manifest.Name, commit.Files[manifest.Name])
		testkit.Check(w.t, err)
		for _, file := range m.Files {
			testkit.Equal(w.t, fmt.Sprint("commit ", i, " ", file.Path), wire.Sum(commit.Files[file.Path]), file.SHA256)
		}
	}
}

func TestDailyPublishesForDaysWithOrWithoutADisk(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	w, diskless := newWorld(t), hub.Repo{Owner: "us", Name: "diskless"}
	steady, runner := w.operator(0), w.operator(0)
	for n := range 6 {
		w.publishDay(n)
		if n == 5 {
			runner = w.operator(n)
		}
		steady.now = start.AddDate(0, 0, n).Add(9 * time.Hour)
		runner.now = steady.now
		for repo, o := range map[hub.Repo]*operator{ours: steady, diskless: runner} {
			report, err := o.dailyTo(repo)
			testkit.Check(t, err)
			testkit.Equal(t, "runs, and whether it restored", fmt.Sprint(len(report.Run.Runs), report.Restore != nil), fmt.Sprint(1, n == 5 && o == runner))
			commits := 1
			if n == 0 {
				commits = 2 // with every definition, the files are more than one commit takes
			}
			testkit.Equal(t, "commits", report.Publish.Commits, commits)
		}
	}
	testkit.SameFiles(t, "published", w.Files(ours.String()), testkit.Tree(t, steady.out, "."))
	testkit.SameFiles(t, "without a disk", runner.dayFiles(), steady.dayFiles())
	w.requireWhole(ours)
	revision, err := w.Client(hubtest.Token).Revision(t.Context(), ours, hub.Main)
	testkit.Check(t, err)
	testkit.Equal(t, "private by default", revision.Private, true)

	w.ForgetRequests()
	again, err := steady.dailyTo(ours)
	testkit.Check(t, err)
	testkit.Equal(t, "the second time in a day", fmt.Sprint(again.Ingest.Batches, w.Count(hubtest.Commit), w.Downloads()), "0 0 [manifest.json]")
	again, err = w.operator(5).dailyTo(diskless)
	testkit.Check(t, err)
	testkit.Equal(t, "commits the second time in a day, without a disk", again.Publish.Commits, 0)

	stranger := w.operator(6)
	checked, err := stranger.Reproduce(t.Context(), "", "hf://datasets/us/almanac")
	testkit.Check(t, err)
	testkit.Equal(t, "claims", checked.Verdict, reproduce.Reproduced)
	verified, err := stranger.Verify(t.Context(), ingest.Options{Sources: []string{"hf://datasets/us/almanac"}})
	testkit.Check(t, err)
	testkit.Equal(t, "commitments and faults", fmt.Sprint(verified.Exports[0].Runs, verified.Faults), "6 []")

	t.Run("through the official clients", func(t *testing.T) {
		python := hubtest.Python(t)
		snapshot := w.SnapshotDownload(ours.String())
		downloaded := w.ReadDir(snapshot)
		delete(downloaded, ".gitattributes")
		testkit.SameFiles(t, "downloaded", downloaded, testkit.Tree(t, steady.out, "."))
		loader := exec.CommandContext(t.Context(), python, "testdata/count_rows.py", snapshot)
		loader.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_ENDPOINT="+w.URL, "HF_HOME="+t.TempDir())
		counts, err := loader.Output()
		testkit.Check(t, err)
		steady.with(func(db *schema.DB) {
			testkit.Equal(t, "rows that datasets loads", strings.TrimSpace(string(counts)), schematest.Value[string](t, db, `
				SELECT concat_ws(chr(10),
					'capsules ' || (SELECT count(*) FROM capsules), 'outcomes ' || (SELECT count(*) FROM outcomes),
					'prediction_inputs ' || (SELECT count(*) FROM prediction_inputs), 'predictions ' || (SELECT count(*) FROM predictions),
					'reactions ' || (SELECT count(*) FROM reactions), 'scoreboard ' || (SELECT count(*) FROM scoreboard),
					'scores ' || (SELECT count(*) FROM scores), 'state_counts ' || (SELECT count(*) FROM state_counts))`))
		})
	})
}

func TestPublishingUnderFaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	o := w.operator(9)
	o.isShown = true
	o.daily(generate(t, 1, 7)...)
	testkit.WriteFile(t, o.out+"/private-notes.txt", []byte("not in the manifest"))
	wanted := testkit.Tree(t, o.out, ".")
	delete(wanted, "private-notes.txt")
	publish := func(repo hub.Repo, dryRun bool) (publish.Report, error) {
		return o.Publish(t.Context(), publish.Options{Dir: o.out, Repo: repo, DryRun: dryRun}, false, true)
	}
	listed, err := publish(ours, true)
	testkit.Check(t, err)
	testkit.Equal(t, "a dry run's files and repository", fmt.Sprint(len(listed.Files), w.Commits(ours.String())), fmt.Sprint(len(wanted), " []"))
	const commits = 5 // the repository's first, and four that bring 90 new files each at most

	for name, c := range map[string]struct {
		route hubtest.Route
		times int
		fault hubtest.Fault
	}{
		"quota": {hubtest.Preupload, 2, hubtest.RateLimited(1)}, "outage": {hubtest.Put, 3, hubtest.Status(503)},
		"busy": {hubtest.Commit, 2, hubtest.Status(409)}, "moved": {hubtest.Commit, 2, hubtest.Status(412)},
		"cut": {hubtest.Batch, 1, hubtest.Cut()}, "landed": {hubtest.Commit, 9, hubtest.LandedTimeout()},
		"down": {hubtest.Commit, hubtest.Always, hubtest.Status(500)},
	} {
		repo := hub.Repo{Owner: "us", Name: name}
		w.Inject(c.route, 1, hubtest.Pass())
		w.Inject(c.route, c.times, c.fault)
		_, err := publish(repo, false)
		if w.Heal(); c.times == hubtest.Always {
			testkit.Fails(t, err, "500")
			_, err = publish(repo, false)
		}
		testkit.Check(t, err)
		testkit.SameFiles(t, name, w.Files(repo.String()), wanted)
		testkit.Equal(t, name+": commits", len(w.Commits(repo.String())), commits)
		w.requireWhole(repo)
	}

	edited := filepath.Join(o.out, listed.Files[slices.IndexFunc(listed.Files, func(path string) bool { return strings.HasPrefix(path, "data/") })])
	testkit.WriteFile(t, edited, []byte("edited"))
	_, err = publish(ours, false)
	testkit.Fails(t, err, "not the file that the manifest lists")
}

func TestPublishRefusesAnotherHistoryUnlessToldToSupersedeIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := w.operator(9), w.operator(9)
	w.SetAccess(ours.String(), hubtest.Private)
	w.Seed(ours.String(), hubtest.Files{"LICENSE": []byte("someone else's file")})
	_, err := first.dailyTo(ours, generate(t, 1, 3)...)
	testkit.Check(t, err)

	other := generate(t, 2, 2)
	_, err = second.dailyTo(ours, other...)
	testkit.Fails(t, err, "cannot restore a warehouse, since it withholds")
	second.daily(other...)
	_, err = second.dailyTo(ours, other...)
	testkit.Fails(t, err, "us/almanac holds another history")

	_, err = second.Publish(t.Context(), publish.Options{Dir: second.out, Repo: ours}, true, false)
	testkit.Check(t, err)
	wanted := testkit.Tree(t, second.out, ".")
	wanted["LICENSE"] = []byte("someone else's file")
	testkit.SameFiles(t, "published", w.Files(ours.String()), wanted)
	testkit.Equal(t, "the manifest records it", strings.Contains(string(wanted[manifest.Name]), `"n_runs": 3`), true)
	w.requireWhole(ours)
}
