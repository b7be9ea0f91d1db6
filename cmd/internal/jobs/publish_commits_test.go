package jobs_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/exports/publish"
	"almanac/ingest"
	"almanac/internal/hub"
	"almanac/internal/hub/hubtest"
	"almanac/internal/manifest"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

// onHub is a world with a Hub of another sort, and an operator who has exported some days.
func onHub(t *testing.T, options hubtest.Options, days ...string) (*world, *operator) {
	w := newWorld(t)
	w.Hub = hubtest.New(t, options)
	return w, w.exporter(days...)
}

func (w *world) exporter(days ...string) *operator {
	o := w.operator(9)
	o.isShown = true
	o.daily(days...)
	return o
}

func (w *world) requirePublished(o *operator) {
	w.t.Helper()
	testkit.SameFiles(w.t, "published", w.Files(ours.String()), testkit.Tree(w.t, o.out, "."))
	w.requireWhole(ours)
}

func TestNothingGoesOutInPublicUnasked(t *testing.T) {
	t.Parallel()
	days := generate(t, 1, 2)
	w, o := onHub(t, hubtest.Options{IgnoresVisibility: true}, days[0])
	_, err := o.publish()
	testkit.Fails(t, err, "found public, wanted private")
	for _, dryRun := range []bool{false, true} {
		_, err = o.Publish(t.Context(), publish.Options{Dir: o.out, Repo: ours, DryRun: dryRun}, false, true)
		testkit.Fails(t, err, "pass --visibility public")
	}
	testkit.Equal(t, "requests that tell of a file", w.Count(hubtest.Validate, hubtest.Preupload, hubtest.Batch, hubtest.Commit), 0)

	_, err = o.Publish(t.Context(), publish.Options{Dir: o.out, Repo: ours, Visibility: hub.Public}, false, true)
	testkit.Check(t, err)
	_, err = o.dailyTo(ours, days...)
	testkit.Check(t, err)

	other := w.exporter(generate(t, 2, 1)...)
	_, err = other.Publish(t.Context(), publish.Options{Dir: other.out, Repo: ours}, true, true)
	testkit.Fails(t, err, "pass --visibility public")
	w.requirePublished(o)
}

func TestPublishingToAHubWithoutErrorCodes(t *testing.T) {
	t.Parallel()
	w, days := newWorld(t), generate(t, 1, 2)
	w.Hub = hubtest.New(t, hubtest.Options{IsIndependent: true})
	var o *operator
	for n, day := range days {
		o = w.operator(9)
		o.isShown = true
		report, err := o.dailyTo(ours, day)
		testkit.Check(t, err)
		testkit.Equal(t, "restored", report.Restore != nil, n > 0)
	}
	w.requirePublished(o)

	// A stray 404 must not pass for a dataset that holds no history.
	other := w.exporter(generate(t, 2, 1)...)
	w.Inject(hubtest.Resolve, hubtest.Always, hubtest.Status(404))
	_, err := other.publish()
	testkit.Fails(t, err, "does not serve it")
	w.Heal()
	for _, answer := range []hubtest.Fault{hubtest.Status(404), hubtest.Pass(), hubtest.Status(404)} {
		w.Inject(hubtest.Revision, 1, answer)
	}
	_, err = other.publish()
	testkit.Fails(t, err, "no such dataset")
	w.requirePublished(o)
}

func TestCommitsAreBoundedAndSplitWhenTheyFail(t *testing.T) {
	t.Parallel()
	w, o := onHub(t, hubtest.Options{CommitFiles: 30, LFSThreshold: 10 << 20}, generate(t, 1, 3)...)
	const theirRule = "*.psd filter=lfs diff=lfs merge=lfs -text"
	w.SetAccess(ours.String(), hubtest.Private)
	w.Seed(ours.String(), hubtest.Files{".gitattributes": []byte(theirRule)})
	w.Inject(hubtest.Commit, 1, hubtest.Status(413))
	_, err := o.publish()
	testkit.Check(t, err)
	w.requirePublished(o)
	testkit.Equal(t, "attributes", string(w.Head(ours.String()).Files[".gitattributes"]),
		theirRule+"\n*.parquet filter=lfs diff=lfs merge=lfs -text\n*.gz filter=lfs diff=lfs merge=lfs -text\napi/days/** filter=lfs diff=lfs merge=lfs -text\n")
	entries, err := w.Client(hubtest.Token).Tree(t.Context(), ours, hub.Main, "api/days")
	testkit.Check(t, err)
	testkit.Equal(t, "days of JSON outside LFS", slices.ContainsFunc(entries, func(e hub.Entry) bool { return len(e.Hash) != 64 }), false)

	// Signed records are text of any size, which the Hub takes inline.
	m, err := manifest.Read(o.out)
	testkit.Check(t, err)
	for n := range 3 {
		text := bytes.Repeat([]byte{'a' + byte(n)}, 7<<20)
		file := manifest.File{Path: fmt.Sprint("archive/long/", n, ".json"), Size: int64(len(text)), SHA256: wire.Sum(text)}
		m.Files = append(m.Files, file)
		testkit.WriteFile(t, filepath.Join(o.out, file.Path), text)
	}
	o.writeManifest(m)
	report, err := o.publish()
	testkit.Check(t, err)
	largest := slices.MaxFunc(w.Requests(hubtest.Commit), func(a, b hubtest.Request) int { return a.Bytes - b.Bytes })
	testkit.Equal(t, "commits, and MiB in the largest", fmt.Sprint(report.Commits, largest.Bytes>>20), "2 18")
}

func TestAnotherHistoryIsReplacedInBoundedCommits(t *testing.T) {
	t.Parallel()
	w, first := onHub(t, hubtest.Options{CommitFiles: 50}, generate(t, 1, 4)...)
	_, err := first.publish()
	testkit.Check(t, err)
	second := w.exporter(generate(t, 2, 3)...)
	_, err = second.Publish(t.Context(), publish.Options{Dir: second.out, Repo: ours}, true, true)
	testkit.Check(t, err)
	w.requirePublished(second)
	commits := w.Commits(ours.String())
	testkit.Equal(t, "the card warns meanwhile", bytes.Contains(commits[len(commits)-2].Files["README.md"], []byte("is being replaced")), true)
}

// release gives the export's tables other columns, as a release of Almanac might, which the card then lists.
func (o *operator) release(columns string) {
	card := append(testkit.ReadFile(o, filepath.Join(o.out, "README.md")), columns...)
	testkit.WriteFile(o, filepath.Join(o.out, "README.md"), card)
	o.rewriteTables(columns, func(f *manifest.File) {
		if strings.HasPrefix(f.Path, "data/") {
			f.Inputs += columns
		} else if f.Path == "README.md" {
			f.Size, f.SHA256 = int64(len(card)), wire.Sum(card)
		}
	})
}

func TestTheDatasetCanBeReadWhileItsColumnsChange(t *testing.T) {
	t.Parallel()
	days := generate(t, 1, 6)
	w, o := onHub(t, hubtest.Options{CommitFiles: 30}, days[:5]...)
	_, err := o.publish()
	testkit.Check(t, err)
	published := len(w.Commits(ours.String()))

	// A new column and a new day come together, and the first try is cut short.
	o.daily(days...)
	o.release("*, 'new' AS added")
	w.Inject(hubtest.Commit, 4, hubtest.Pass())
	w.Inject(hubtest.Commit, hubtest.Always, hubtest.Status(400))
	_, err = o.publish()
	testkit.Fails(t, err, "the same command sends the rest")
	w.Heal()
	verified, err := o.Verify(t.Context(), ingest.Options{Sources: []string{"hf://datasets/us/almanac"}})
	testkit.Check(t, err)
	testkit.Equal(t, "commitments and faults meanwhile", fmt.Sprint(verified.Exports[0].Runs, verified.Faults), "5 []")
	_, err = o.publish()
	testkit.Check(t, err)
	w.requirePublished(o)

	commits := w.Commits(ours.String())[published:]
	testkit.Equal(t, "it took several commits", len(commits) > 2, true)
	arguments := []string{"testdata/read_commits.py", "predictions"}
	for _, commit := range commits {
		dir := t.TempDir()
		for path, content := range commit.Files {
			testkit.WriteFile(t, filepath.Join(dir, path), content)
		}
		arguments = append(arguments, dir)
	}
	reader := exec.CommandContext(t.Context(), hubtest.Python(t), arguments...)
	reader.Env = []string{"HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_ENDPOINT=" + w.URL, "HF_HOME=" + t.TempDir()}
	var complaints strings.Builder
	reader.Stderr = &complaints
	output, err := reader.Output()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != len(commits) {
		t.Fatalf("reading each commit: %v\n%s%s", err, output, &complaints)
	}
	for i, line := range lines {
		found := strings.Fields(line)
		testkit.Equal(t, "what datasets reads, beside the glob", fmt.Sprint(found[:2]), fmt.Sprint(found[2:]))
		testkit.Equal(t, line+": the new column shows", found[1] == "added", i == len(lines)-1)
	}
}

func TestATableThatLosesAColumnChangesInOneCommit(t *testing.T) {
	t.Parallel()
	w, o := onHub(t, hubtest.Options{}, generate(t, 1, 3)...)
	o.release("*, 1 AS old_name")
	_, err := o.publish()
	testkit.Check(t, err)
	o.release("* RENAME (old_name AS new_name)")
	w.Inject(hubtest.Commit, 3, hubtest.Status(504))
	report, err := o.publish()
	testkit.Check(t, err)
	testkit.Equal(t, "commits", report.Commits, 1)
	w.requirePublished(o)
}
