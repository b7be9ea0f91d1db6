package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"almanac/internal/hub/hubtest"
	"almanac/internal/testkit"
)

// example gives a page's first block in a language.
func example(t *testing.T, page, language string) string {
	for _, block := range codeBlock.FindAllStringSubmatch(string(testkit.ReadFile(t, filepath.Join(repository, page))), -1) {
		if block[1] == language {
			return block[2]
		}
	}
	t.Fatalf("%s has no block of %s", page, language)
	return ""
}

func (d *desk) rscript(script string) string {
	d.Helper()
	testkit.WriteFile(d, filepath.Join(d.dir, "script.R"), []byte(script))
	return d.must(testkit.Env(d, "ALMANAC_TEST_RSCRIPT", "an Rscript that has duckdb and DBI"), "script.R")
}

func TestEveryViewWorksInRWithoutExtensions(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.must("almanac", generate(t, 3, 30)(3)...)
	var counts []string
	for _, view := range viewNames() {
		counts = append(counts, fmt.Sprintf("SELECT '%[1]s' AS name, count(*) AS n FROM %[1]s", view))
	}
	found := d.rscript(`
		db <- DBI::dbConnect(duckdb::duckdb(), "almanac.duckdb", read_only = TRUE)
		invisible(DBI::dbExecute(db, "SET autoinstall_known_extensions = false"))
		cat("name,n\n")
		for (view in c("` + strings.Join(viewNames(), `", "`) + `")) cat(view, ",", nrow(DBI::dbGetQuery(db, paste("FROM", view))), "\n", sep = "")`)
	testkit.Equal(t, "rows", found, d.must("almanac", "query", "--format", "csv", strings.Join(counts, " UNION ALL ")))
}

func TestPythonsRecipeSeesANewRunBesideAnOldConnection(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 2, 30)
	d.env = append(d.env, "ALMANAC_DB=almanac-demo/almanac.duckdb")
	d.must("almanac", daily(1)...)
	// The recipe, with its connection kept as a notebook would keep it.
	opening, _, _ := strings.Cut(example(t, "docs/connecting.md", "python"), `    db.execute("SET VARIABLE`)
	opening = regexp.MustCompile(`with (.*) as db:`).ReplaceAllString(opening, "def connect():\n    db = $1")
	script := opening + `    return db

import subprocess, sys
old = connect()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print([db.sql("SELECT count(*) FROM runs").fetchone()[0] for db in (old, connect())])`
	found := d.must(hubtest.Python(t), append([]string{"-c", script, "almanac"}, daily(2)...)...)
	testkit.Equal(t, "runs, for the old connection and the new", found, "[1, 2]\n")
}

// GitHub itself is not at hand: this runs the workflow's commands, with a gh that says what it was asked.
func TestTheWorkflowPublishesAndKeepsItselfScheduled(t *testing.T) {
	t.Parallel()
	r, workflow := &reader{desk: newDesk(t)}, example(t, "docs/operations.md", "yaml")
	r.standInForThePublisher()
	r.exports = "gh() { echo \"$@\"; }; GITHUB_REPOSITORY=us/almanac\n"
	var said strings.Builder
	for _, step := range regexp.MustCompile(`(?m)- run: (.*)`).FindAllStringSubmatch(workflow, -1) {
		said.WriteString(r.shell(step[1]))
	}
	file, _, _ := strings.Cut(workflow, "\n")
	for _, wanted := range []string{"/datasets/my-org/almanac", "PUT repos/us/almanac/actions/workflows/" + filepath.Base(file) + "/enable"} {
		testkit.Equal(t, said.String()+" holds "+wanted, strings.Contains(said.String(), wanted), true)
	}
	testkit.Equal(t, "it may enable a workflow", strings.Contains(workflow, "actions: write"), true)
}
