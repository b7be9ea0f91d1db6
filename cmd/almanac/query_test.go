package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"almanac/internal/testkit"
)

// refuses runs a command that has to fail, saying something.
func (d *desk) refuses(saying string, args ...string) {
	d.Helper()
	said, err := d.command("almanac", args...).CombinedOutput()
	if err == nil || !strings.Contains(string(said), saying) {
		d.Errorf("%q: found %v and %q, wanted a failure that says %q", args, err, said, saying)
	}
}

func TestAUsersSQLWritesNothingAndFetchesNothing(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	d := newDesk(t)
	d.must("almanac", generate(t, 2, 10)(2)...)
	before := testkit.Tree(t, d.dir, ".")

	const writing = "COPY (SELECT 1 AS n) TO 'written.csv'"
	const inQuery = "WITH c AS (" + writing + ") "
	const serialised = "FROM json_execute_serialized_sql(json_serialize_sql($$" + inQuery + "FROM c$$))"
	for _, script := range []string{
		"SET log_query_path = 'almanac.duckdb'; SELECT 1",
		"SET enable_profiling = 'json'; SET profiling_output = 'profile.json'; SELECT 1",
		"SET temp_directory = 'spill'; SELECT 1",
		"SET lock_configuration = false; SELECT 1",
		"SET allowed_configs = ['log_query_path']; SELECT 1",
		"SET autoinstall_known_extensions = true; SELECT 1",
		"SET autoload_known_extensions = true; SELECT 1",
		"SET custom_extension_repository = '" + server.URL + "'; SELECT 1",
		"INSTALL httpfs FROM '" + server.URL + "'",
		"EXPLAIN SELECT $a$'$a$; " + writing + "; --'",
		`EXPLAIN SELECT E'\''; ATTACH 'new.duckdb'; --'`,
		"EXPLAIN SELECT\u00a0$a$'$a$; ATTACH 'new.duckdb'; --'",
		`SET VARIABLE v = E'\''; ATTACH 'new.duckdb'; --'` + "\nSELECT 1",
		"EXPLAIN ANALYZE " + inQuery + "FROM c",
		inQuery + "PIVOT c ON count",
		serialised,
		"SET VARIABLE v = (" + serialised + "); SELECT 1",
		"FROM enable_logging(storage = 'file', storage_path = 'logs')",
	} {
		d.refuses("read-only", "query", script)
	}
	d.refuses("multi-statement", "query", "SET VARIABLE v =\u00a0$a$'$a$; ATTACH 'new.duckdb'; --'\n; SELECT 1")
	d.refuses("httpfs", "query", "FROM '"+server.URL+"/rows.csv'")
	claims := filepath.Join(t.TempDir(), "claims.toml")
	testkit.WriteFile(t, claims, []byte("[[claim]]\nname = 'mine'\nstated = 1\ntolerance = 0\nas_of = 2026-10-01T00:00:00Z\nquery = \""+serialised+"\"\n"))
	d.refuses("read-only", "reproduce", claims)
	predictor := filepath.Join(t.TempDir(), "mine.sql")
	testkit.WriteFile(t, predictor, []byte("SELECT capsule_id, 0.5 AS probability FROM prediction_inputs AS `'`; "+writing+"; --'"))
	d.refuses("exactly one SELECT", "backtest", predictor)
	testkit.SameFiles(t, "the folder", testkit.Tree(t, d.dir, "."), before)
	testkit.Equal(t, "requests", requests.Load(), 0)
	d.refuses("exactly one SELECT", "definitions", "add", predictor) // which goes in the events log

	harmless := `SET TimeZone = 'Asia/Tokyo'; SET threads = 1; SET VARIABLE v = E'\';'; SELECT getvariable('v') || $a$';$a$ || current_setting('TimeZone') AS copy`
	testkit.Equal(t, "harmless settings", d.must("almanac", "query", "--format", "csv", harmless), "copy\n';';Asia/Tokyo\n")
	testkit.Equal(t, "a plan", strings.Contains(d.must("almanac", "query", "/* why */ EXPLAIN ANALYZE FROM runs"), "Total Time"), true)
}
