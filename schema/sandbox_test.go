package schema_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

func scratchEngine(t *testing.T) *schema.DB {
	db, err := schema.Scratch(t.Context(), schema.Options{Threads: 1})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, db.Close()) })
	return db
}

func TestOneQueryReadsTextAsTheEngineDoes(t *testing.T) {
	db := scratchEngine(t)
	for _, query := range []string{
		`SELECT $a$';$a$`, `SELECT E'\';'`, `SELECT 'é;' AS ";"`, "SELECT /* /* ; */ ; */ 1 -- ;\n", "SELECT 1 AS `;`",
		`SELECT 'query(1)' AS copy, '"function_name":"query"' AS "to"`,
	} {
		text := "-- é;\n" + query + "; ; -- the end"
		found, err := db.Statements(t.Context(), text)
		testkit.Check(t, err)
		testkit.Equal(t, "the statements", strings.Join(found, "|"), query)
		_, err = db.OneQuery(t.Context(), text)
		testkit.Check(t, err)
		_, err = db.OneQuery(t.Context(), query+"; SELECT 2; --'")
		testkit.Fails(t, err, "exactly one SELECT")
	}
	for text, saying := range map[string]string{
		"-- nothing":             "exactly one SELECT",
		"SELECT FROM WHERE":      "syntax error",
		"CREATE TABLE t (n INT)": "exactly one SELECT",
		"SELECT 1\x00":           "NUL",
		"WITH c AS (COPY (SELECT 1) TO 'never.csv') FROM c": "found COPY",
		`SELECT (FROM system.main."QUERY"('SELECT 1'))`:     "which can write or run other SQL",
		// The parser takes a no-break space for a space, and the tokenizer does not.
		"SELECT\u00a0$a$'$a$; SELECT 2; --'": "exactly one SELECT",
	} {
		_, err := db.OneQuery(t.Context(), text)
		testkit.Fails(t, err, saying)
	}
}

// A new engine may bring a table function that acts, so each must be either refused or listed here.
func TestEveryTableFunctionIsRefusedOrKnownOnlyToRead(t *testing.T) {
	reading := regexp.MustCompile(`^((duckdb|pragma|parquet|read|test|tpch|tpcds)_\w+|check_peg_parser|generate_series|glob|icu_calendar_names|json_each|json_tree|` +
		`pg_timezone_names|query_table|range|repeat|repeat_row|seq_scan|sniff_csv|sql_auto_complete|sql_tokenize|summary|unnest|which_secret)$`)
	db := scratchEngine(t)
	names, err := schema.Rows[string](t.Context(), db, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'table'")
	testkit.Check(t, err)
	testkit.Equal(t, "there are functions", len(names) > 50, true)
	for _, name := range names {
		for _, form := range []string{"FROM %s()", "PIVOT \"%s\"\u00a0/* */ () ON n"} {
			statement := fmt.Sprintf(form, strings.ToUpper(name))
			isRead := reading.MatchString(name) && name != "duckdb_external_resources" // it can call on a provider
			testkit.Equal(t, statement+" is allowed", db.RequireReading(t.Context(), statement) == nil, isRead)
		}
	}
}
