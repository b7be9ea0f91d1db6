package run_test

import (
	"path/filepath"
	"testing"

	"almanac/analytics/run"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/schema/schematest"
)

// load ingests sources under the key in an archive.
func load(t testing.TB, db *schema.DB, archive string, sources ...string) {
	t.Helper()
	key, err := ingest.ReadKey(filepath.Join(archive, synth.KeyFile))
	testkit.Check(t, err)
	if len(sources) == 0 {
		sources = []string{archive}
	}
	report, err := ingest.Ingest(t.Context(), db, ingest.Options{Sources: sources, Keys: wire.Keys{key}, ShowSubjects: true})
	testkit.Check(t, err)
	testkit.Equal(t, "refusals", len(report.Refusals), 0)
}

func runDue(t testing.TB, db *schema.DB) run.Report {
	t.Helper()
	report, err := run.Due(t.Context(), db, run.Options{})
	testkit.Check(t, err)
	return report
}

func scenario(t testing.TB) *schema.DB {
	t.Helper()
	archive := testkit.Data(t, "scenario/archive")
	db := schematest.Warehouse(t, schema.Options{})
	load(t, db, archive)
	runDue(t, db)
	return db
}

func TestScenarioGivesEveryExpectedRow(t *testing.T) {
	t.Parallel()
	db := scenario(t)
	schematest.RequireScenario(t, db)
	testkit.Equal(t, "gaps among the kinds whose fields give their state", schematest.Value[string](t, db, `
		SELECT string_agg(facet || ' ' || day) FROM history JOIN reactions USING (capsule_id, kind)
		WHERE negative_control = 'mirror_gap' AND regexp_matches(kind, 'parity|cross_runtime')`), "VERSION 2026-09-29")
}

func TestHistoryHasEveryCapsuleOnceWhetherOrNotItHasRun(t *testing.T) {
	t.Parallel()
	archive := testkit.Data(t, "scenario/archive")
	days, err := filepath.Glob(filepath.Join(archive, "2026-*"))
	testkit.Check(t, err)
	db := schematest.Warehouse(t, schema.Options{})
	load(t, db, archive, days[:6]...)
	runDue(t, db)
	load(t, db, archive)
	testkit.Equal(t, "some have run, some wait, and none differs", schematest.Value[string](t, db, `
		WITH found AS (SELECT capsule_id, kind, subject_id, facet, state, observed_at FROM history),
		wanted AS (SELECT capsule_id, kind, subject_id, facet, state, observed_at FROM capsules)
		SELECT concat_ws(' ', count(day) > 0, count(*) > count(day),
			NOT EXISTS ((FROM found EXCEPT ALL FROM wanted) UNION ALL (FROM wanted EXCEPT ALL FROM found)))
		FROM history`), "true true true")
}
