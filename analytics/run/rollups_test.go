package run_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"almanac/analytics/definitions"
	"almanac/analytics/run"
	"almanac/internal/progress"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
	"almanac/sql"
)

// unlikePlain lists the rollups that do not hold the rows of their plain queries, or that hold none.
func unlikePlain(t *testing.T, warehouse *schema.DB) (unlike []string) {
	db, err := warehouse.Connect(t.Context())
	testkit.Check(t, err)
	defer db.Close()
	testkit.Check(t, db.Exec(t.Context(), string(testkit.ReadFile(t, "../../sql/rollups/scores.plain.sql"))))
	tables, err := schema.Rows[string](t.Context(), db, "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'rollup' ORDER BY 1")
	// What predictors count has no one query. counting_test.go counts it again.
	tables = slices.DeleteFunc(tables, func(table string) bool {
		return table == "counts" || table == "count_totals" || table == "waiting_keys"
	})
	testkit.Check(t, err)
	for _, table := range tables {
		files, err := filepath.Glob("../../sql/rollups/*/" + table + ".plain.sql")
		if err != nil || len(files) != 1 {
			t.Fatalf("found %v, wanted one plain query for the rollup %s", files, table)
		}
		testkit.Check(t, db.Exec(t.Context(), fmt.Sprintf("CREATE TEMP TABLE wanted_%[1]s AS FROM rollup.%[1]s LIMIT 0; INSERT INTO wanted_%[1]s BY NAME %s", table, testkit.ReadFile(t, files[0]))))
		if schematest.Value[bool](t, db, fmt.Sprintf(
			"SELECT NOT EXISTS (FROM rollup.%[1]s) OR EXISTS (FROM rollup.%[1]s EXCEPT ALL FROM wanted_%[1]s) OR EXISTS (FROM wanted_%[1]s EXCEPT ALL FROM rollup.%[1]s)", table)) {
			unlike = append(unlike, table)
		}
	}
	return unlike
}

func TestEveryRollupHoldsWhatItsPlainQueryGives(t *testing.T) {
	t.Parallel()
	h, db := newUnruly(t, 200, 36), schematest.Warehouse(t, afterwards)
	for folders := range slices.Chunk(h.folders, 7) {
		load(t, db, h.dir, folders...)
		runDue(t, db)
		_, err := definitions.Add(t.Context(), db, "late/1", "SELECT capsule_id, shrink_v1(subject_s, subject_n, 0.9, 1) AS probability FROM prediction_inputs")
		testkit.Check(t, err)
	}
	testkit.Equal(t, "as runs left them", fmt.Sprint(unlikePlain(t, db)), "[]")

	testkit.Check(t, db.Exec(t.Context(), sql.RollupTables()))
	testkit.Check(t, run.FillRollups(t.Context(), db, progress.Display{}))
	testkit.Equal(t, "made again", fmt.Sprint(unlikePlain(t, db)), "[]")

	testkit.Check(t, db.Exec(t.Context(), "UPDATE rollup.state_totals SET s = s + 1; DELETE FROM rollup.waiting WHERE capsule_key = (SELECT max(capsule_key) FROM rollup.waiting)"))
	testkit.Equal(t, "tampered", fmt.Sprint(unlikePlain(t, db)), "[state_totals waiting]")
}
