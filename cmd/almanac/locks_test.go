package main

import (
	"bufio"
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"almanac/internal/testkit"
)

// client is another DuckDB program: it opens a file, and then answers a query a line.
func client() {
	db, err := sql.Open("duckdb", os.Args[1])
	for lines := bufio.NewScanner(os.Stdin); err == nil && lines.Scan(); {
		var answer string
		err = db.QueryRow(lines.Text()).Scan(&answer)
		fmt.Println(answer)
	}
	if err != nil {
		fmt.Println(err)
	}
	_ = db.Close()
}

// hold starts a client on the warehouse, and gives a way to ask it and one to end it.
func (d *desk) hold(mode string) (ask func(string) string, release func()) {
	holder := d.command("client", "almanac.duckdb?access_mode="+mode)
	questions, err := holder.StdinPipe()
	testkit.Check(d, err)
	output, err := holder.StdoutPipe()
	testkit.Check(d, cmp.Or(err, holder.Start()))
	answers := bufio.NewScanner(output)
	ask = func(query string) string {
		_, _ = io.WriteString(questions, query+"\n")
		answers.Scan()
		return answers.Text()
	}
	testkit.Equal(d, "the client holds the file", ask("SELECT 1"), "1")
	return ask, func() { testkit.Check(d, cmp.Or(questions.Close(), holder.Wait())) }
}

const countRuns = "SELECT count(*) FROM runs"

func (d *desk) value(query string) string {
	d.Helper()
	return strings.Fields(d.must("almanac", "query", "--format", "csv", "SELECT ("+query+") AS v"))[1]
}

func TestAnIdleReaderDoesNotStopTheJob(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 2, 30)
	d.must("almanac", daily(1)...)
	ask, release := d.hold("read_only")
	defer release()
	d.must("almanac", daily(2)...)
	testkit.Equal(t, "runs, for the reader", ask(countRuns), "1")
	testkit.Equal(t, "runs, for anyone new", d.value(countRuns), "2")
}

func TestAWriterIsWaitedForAndNamedAndNeverReplaced(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 2, 30)
	d.must("almanac", daily(1)...)
	ask, release := d.hold("read_write")
	for _, args := range [][]string{daily(2), {"query", countRuns}} {
		said, _ := d.command("almanac", append(args, "--wait", "1200ms")...).CombinedOutput()
		testkit.Equal(t, string(said), regexp.MustCompile(`in use by .* \(PID \d+\), and still was after 1.2s`).Match(said), true)
	}
	ask("CREATE TABLE imports.mine AS SELECT 7 AS n")

	job := d.command("almanac", daily(2)...)
	notices, err := job.StderrPipe()
	testkit.Check(t, cmp.Or(err, job.Start()))
	notice, _ := bufio.NewReader(notices).ReadString('\n')
	testkit.Equal(t, notice, strings.Contains(notice, "waiting up to 1m0s"), true)
	release()
	testkit.Check(t, job.Wait())
	testkit.Equal(t, "the writer's table and the job's runs", d.value("FROM imports.mine")+d.value(countRuns), "72")
}

func TestTwoJobsAndAQueryAtOnce(t *testing.T) {
	t.Parallel()
	alone, d, daily := newDesk(t), newDesk(t), generate(t, 3, 300)
	alone.must("almanac", daily(3)...)
	d.must("almanac", daily(1)...)
	jobs := []*exec.Cmd{d.command("almanac", daily(3)...), d.command("almanac", daily(3)...)}
	for _, job := range jobs {
		testkit.Check(t, job.Start())
	}
	for range 5 {
		runs := d.value(countRuns)
		testkit.Equal(t, "runs seen meanwhile: "+runs, runs == "1" || runs == "3", true)
	}
	for _, job := range jobs {
		testkit.Check(t, job.Wait())
	}
	testkit.SameFiles(t, "export", d.dayFiles(), alone.dayFiles())
}

func TestFilesThatAreNotOursToWriteAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	d, daily := newDesk(t), generate(t, 1, 30)
	d.must("almanac", daily(1)...)
	path := filepath.Join(d.dir, "almanac.duckdb")
	for _, c := range [][2]string{{"UPDATE store.format SET version = 99", "written by a newer Almanac"}, {"DROP TABLE store.format", "not an Almanac warehouse"}} {
		ask, release := d.hold("read_write")
		ask(c[0] + "; SELECT 1")
		release()
		before := testkit.ReadFile(t, path)
		for _, args := range [][]string{daily(1), {"status"}} {
			said, _ := d.command("almanac", args...).CombinedOutput()
			testkit.Equal(t, string(said), strings.Contains(string(said), c[1]), true)
		}
		testkit.Equal(t, "the file is untouched", bytes.Equal(testkit.ReadFile(t, path), before), true)
	}
}

// The oldest client that the file is meant for, in a zone with summer time, must see what we see.
func TestEveryViewWorksInAPlainClient(t *testing.T) {
	t.Parallel()
	cli := testkit.Env(t, "ALMANAC_TEST_DUCKDB", "the command-line client of DuckDB 1.4")
	d := newDesk(t)
	d.must("almanac", generate(t, 10, 30)(10)...)
	// Attached beside another database, its views must still find their macros.
	for _, view := range viewNames() {
		d.must(cli, "-c", "ATTACH 'almanac.duckdb' AS other (READ_ONLY); FROM other."+view+" LIMIT 1")
	}
	for _, asOf := range []string{"NULL", "'2026-10-01 12:00:00+00'"} {
		var digests []string
		for _, view := range viewNames() {
			digests = append(digests, fmt.Sprintf(
				"SELECT '%[1]s' AS name, count(*) AS n, md5(string_agg(line, '' ORDER BY line)) AS digest FROM (SELECT r::VARCHAR AS line FROM (SELECT * FROM %[1]s) AS r)", view))
		}
		setting := "SET VARIABLE as_of = " + asOf + "; SET TimeZone = 'Australia/Lord_Howe';"
		query := strings.Join(digests, " UNION ALL ") + " ORDER BY name"
		theirs := d.must(cli, "-readonly", "-csv", "-nullvalue", "", "almanac.duckdb", setting+query)
		testkit.Equal(t, "rows as of "+asOf, strings.ReplaceAll(theirs, "\r", ""), d.must("almanac", "query", "--format", "csv", setting+query))
	}
}
