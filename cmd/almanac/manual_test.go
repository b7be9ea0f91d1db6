package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"almanac/internal/hub/hubtest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
)

const repository = "../.."

var codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// reader follows the manual in one folder, as a newcomer does in one shell.
type reader struct {
	*desk
	// exports are the variables that the manual has set so far.
	exports string
}

// shell runs a block. Building and testing are what brought us here, so those lines are passed over.
func (r *reader) shell(script string) string {
	r.Helper()
	script = regexp.MustCompile(`(?m)^go (test|install).*$`).ReplaceAllString(strings.ReplaceAll(script, "go run ./cmd/almanac", "almanac"), "")
	output := r.must("bash", "-eo", "pipefail", "-c", r.exports+script)
	r.exports += strings.Join(regexp.MustCompile(`(?m)^export .*\n?`).FindAllString(script, -1), "") + "\n"
	return output
}

// follow runs a page's blocks. A console block is a transcript, whose output must be what is printed today.
func (r *reader) follow(page string) {
	path := filepath.Join(repository, page)
	written := string(testkit.ReadFile(r, path))
	current := codeBlock.ReplaceAllStringFunc(written, func(block string) string {
		switch parts := codeBlock.FindStringSubmatch(block); parts[1] {
		case "sh":
			r.shell(parts[2])
		case "sql":
			testkit.WriteFile(r, filepath.Join(r.dir, "block.sql"), []byte(parts[2]))
			testkit.Equal(r, "there are rows for "+parts[2], r.shell("almanac query block.sql --format jsonl") != "", true)
		case "python":
			testkit.Equal(r, "there is output for "+parts[2], r.must(hubtest.Python(r), "-c", parts[2]) != "", true)
		case "r":
			testkit.Equal(r, "there is output for "+parts[2], r.rscript(parts[2]) != "", true)
		case "console":
			var transcript strings.Builder
			for _, command := range regexp.MustCompile(`(?m)^\$ (.*)`).FindAllStringSubmatch(parts[2], -1) {
				fmt.Fprintf(&transcript, "%s\n%s", command[0], r.shell(command[1]))
			}
			return "```console\n" + transcript.String() + "```"
		}
		return block
	})
	requireCurrent(r.T, path, current)
}

func requireCurrent(t *testing.T, path, current string) {
	t.Helper()
	if *update {
		testkit.WriteFile(t, path, []byte(current))
	}
	if string(testkit.ReadFile(t, path)) != current {
		t.Errorf("%s is stale; write it again with -update", path)
	}
}

// standInForThePublisher points the default sources at loopback servers, and has the default warehouse trust their key.
func (d *desk) standInForThePublisher() {
	publisher, site, hub := synth.NewPublisher(""), d.TempDir(), hubtest.New(d, hubtest.Options{})
	publication := synth.Archive{Start: testStart, PerDay: 10}.Day(publisher, 0)
	testkit.Check(d, cmp.Or(publication.Write(site, time.Time{}), publisher.WriteKey(site)))
	hub.SeedDir("csoai/measurement-capsules", site)
	hub.Seed("csoai/evidence-index", hubtest.Files{"measurement-index/a.json": publication.Document, "measurement-index/a.signed.json": publication.Sidecar})
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	d.Cleanup(server.Close)
	d.env = append(append(d.env, hub.Env()...), "ALMANAC_SITE="+server.URL)
	d.must("almanac", "ingest", site+"/v0.2/index.json", "--key", site+"/"+synth.KeyFile)
}

func TestTheManualRuns(t *testing.T) {
	t.Parallel()
	r := &reader{desk: newDesk(t)}
	r.standInForThePublisher()
	r.shell("almanac daily")
	for _, page := range []string{"README.md", "docs/quickstart.md", "docs/cookbook.md", "docs/reproduction.md"} {
		r.follow(page)
	}
	(&reader{desk: newDesk(t)}).follow("docs/observing.md")
	t.Run("in other clients", func(t *testing.T) {
		r.T = t
		r.exports += "PATH=$PATH:" + shellWord(filepath.Dir(testkit.Env(t, "ALMANAC_TEST_DUCKDB", "the command-line client of DuckDB 1.4"))) + "\n"
		r.follow("docs/connecting.md")
	})
}

func TestTheRestOfTheManualRuns(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	for _, page := range []string{"scoring", "imports", "trust-index"} {
		(&reader{desk: newDesk(t)}).follow("docs/" + page + ".md")
	}
}

func TestTheBackfillRecipe(t *testing.T) {
	t.Parallel()
	d, origin, publisher := newDesk(t), t.TempDir(), synth.NewPublisher("")
	tree := filepath.Join(origin, "public/measurement-capsules")
	d.must("git", "init", "--quiet", origin)
	for n := range 4 {
		if testkit.Check(t, os.RemoveAll(tree)); n != 2 { // one commit takes the folder away
			testkit.Check(t, synth.Archive{Start: testStart, PerDay: 10}.Day(publisher, n).Write(tree, time.Time{}))
		}
		d.must("git", "-C", origin, "add", "--all")
		d.must("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@synthetic.example", "commit", "--quiet", "--message", "Publish")
	}
	testkit.Check(t, publisher.WriteKey(d.dir))
	recipe := codeBlock.FindStringSubmatch(string(testkit.ReadFile(t, repository+"/docs/operations.md")))[2]
	recipe = regexp.MustCompile(`https://\S+`).ReplaceAllLiteralString(recipe, shellWord(origin))
	loaded := d.must("bash", "-ec", strings.Replace(recipe, "--show-subjects", "--show-subjects --key did.json", 1))
	testkit.Equal(t, loaded, strings.Contains(loaded, "15 new batches, and 3 new indexes"), true)
}

func TestTheDictionaryIsWholeAndCurrent(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.must("almanac", append([]string{"ingest"}, generate(t, 1, 5)(1)[1:]...)...)
	testkit.Equal(t, "views and columns without a comment", d.must("almanac", "query", "--format", "jsonl", `
		SELECT view_name FROM duckdb_views() WHERE NOT internal AND schema_name = 'main' AND coalesce(comment, '') = ''
		UNION ALL
		SELECT table_name || '.' || column_name FROM duckdb_columns() WHERE NOT internal AND schema_name = 'main' AND coalesce(comment, '') = ''`), "")
	requireCurrent(t, repository+"/docs/dictionary.md", d.must("almanac", "describe", "--markdown"))
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(repository + "/docs/*.md")
	testkit.Check(t, err)
	for _, page := range append(pages, repository+"/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllSubmatch(testkit.ReadFile(t, page), -1) {
			testkit.Equal(t, fmt.Sprintf("%s links to %s, which exists", page, link[1]), exists(filepath.Join(filepath.Dir(page), string(link[1]))), true)
		}
	}
}
