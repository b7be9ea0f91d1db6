package jobs_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

// exportedViews are the views that an export has too.
var exportedViews = strings.Fields(`runs capsules reactions prediction_inputs predictions outcomes scores history subjects spells state_changes
	scoreboard scoreboard_by_day scoreboard_by_hindcast scoreboard_by_kind calibration comparisons control_tally state_counts`)

// digestsQuery gives a line for each view, which covers the names, order and values of its columns.
func digestsQuery(views []string) string {
	var digests []string
	for _, view := range views {
		digests = append(digests, fmt.Sprintf(
			"SELECT '%[1]s ' || count(*) || ' ' || coalesce(sum(('0x' || left(md5(line), 15))::BIGINT), 0) AS digest FROM (SELECT r::VARCHAR AS line FROM (SELECT * FROM %[1]s) AS r)", view))
	}
	return "SELECT string_agg(digest, chr(10) ORDER BY digest) FROM (" + strings.Join(digests, " UNION ALL ") + ")"
}

func (o *operator) inExport(place, script string, look func(*schema.DB)) {
	o.Helper()
	testkit.Check(o, o.QueryExport(o.Context(), place, script, func(db *schema.DB) error {
		look(db)
		return nil
	}))
}

// requireSameViews requires the same rows of the export as of the warehouse, now and as of each time.
func (o *operator) requireSameViews(times ...time.Time) {
	o.with(func(warehouse *schema.DB) {
		o.inExport(o.out, "", func(export *schema.DB) {
			for _, asOf := range append(times, time.Time{}) {
				testkit.Check(o, warehouse.SetAsOf(o.Context(), asOf))
				testkit.Check(o, export.SetAsOf(o.Context(), asOf))
				for _, view := range exportedViews {
					query := digestsQuery([]string{view})
					testkit.Equal(o, fmt.Sprint(view, " as of ", asOf), schematest.Value[string](o, export, query), schematest.Value[string](o, warehouse, query))
				}
				testkit.Equal(o, "there are changes", schematest.RequireTimelines(o, export) > 0, true)
			}
		})
	})
}

// requireTimelinesHalfway holds the warehouse and the export to a plain computation, as of their middle run.
func (o *operator) requireTimelinesHalfway() {
	o.with(func(warehouse *schema.DB) {
		runs, err := warehouse.Runs(o.Context())
		testkit.Check(o, err)
		halfway := func(db *schema.DB) int {
			testkit.Check(o, db.SetAsOf(o.Context(), runs[len(runs)/2].Cutoff))
			return schematest.RequireTimelines(o, db)
		}
		o.inExport(o.out, "", func(export *schema.DB) { testkit.Equal(o, "changes", halfway(export), halfway(warehouse)) })
	})
}

// requireViewsFileWorks has another client read views.sql, if there is one.
func (o *operator) requireViewsFileWorks() {
	cli := os.Getenv("ALMANAC_TEST_DUCKDB")
	if cli == "" {
		return
	}
	query := digestsQuery(exportedViews)
	client := exec.CommandContext(o.Context(), cli, "-list", "-noheader", "-bail", "-c", "SET TimeZone = 'UTC'", "-c", ".read "+schema.ViewsPath, "-c", query)
	client.Dir = o.out
	theirs, err := client.CombinedOutput()
	o.with(func(db *schema.DB) {
		testkit.Equal(o, fmt.Sprint("views in a plain client, with the error ", err), strings.TrimSpace(string(theirs)), schematest.Value[string](o, db, query))
	})
}

func TestAQueryFetchesFromASiteOnlyWhatItReads(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 3)
	o.daily(days[:2]...)
	o.isShown = false
	o.daily(days[2])
	var asked sync.Map
	server := httptest.NewServer(http.StripPrefix("/almanac/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(strings.Split(r.URL.Path+"/", "/")[1], true)
		http.FileServer(http.Dir(o.out)).ServeHTTP(w, r)
	})))
	defer server.Close()

	const script = "SELECT count(*) || ' ' || count(timeline_id) FROM history"
	o.inExport(server.URL+"/almanac/index.html#scores", script, func(db *schema.DB) {
		testkit.Equal(t, "capsules, and those that are shown", schematest.Value[string](t, db, script), "87 58")
		testkit.Equal(t, "changes of shown subjects", schematest.RequireTimelines(t, db) > 0, true)
		_, err := schema.One[int](t.Context(), db, "SELECT count(*) FROM capsules")
		testkit.Fails(t, err, "the files of capsules were not fetched")
	})
	_, hasBodies := asked.Load("capsules")
	_, hasReactions := asked.Load("reactions")
	testkit.Equal(t, "fetched bodies, and reactions", fmt.Sprint(hasBodies, hasReactions), "false true")

	testkit.Fails(t, o.QueryExport(t.Context(), server.URL+"/elsewhere", script, nil), "found no manifest.json")
}
