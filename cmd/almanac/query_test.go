package main

import (
	"net/http"
	"net/http/httptest"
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

	const overwrite = "COPY (SELECT 1 AS n) TO 'almanac.duckdb' (FORMAT csv, USE_TMP_FILE false)"
	const inQuery = "WITH c AS (" + overwrite + ") "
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
		"EXPLAIN SELECT $a$'$a$; " + overwrite + "; --'",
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
	testkit.SameFiles(t, "the folder", testkit.Tree(t, d.dir, "."), before)
	testkit.Equal(t, "requests", requests.Load(), 0)

	harmless := `SET TimeZone = 'Asia/Tokyo'; SET threads = 1; SET VARIABLE v = E'\';'; SELECT getvariable('v') || $a$';$a$ || current_setting('TimeZone') AS copy`
	testkit.Equal(t, "harmless settings", d.must("almanac", "query", "--format", "csv", harmless), "copy\n';';Asia/Tokyo\n")
	testkit.Equal(t, "a plan", strings.Contains(d.must("almanac", "query", "/* why */ EXPLAIN ANALYZE FROM runs"), "Total Time"), true)
}
