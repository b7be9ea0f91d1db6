package analytics_test

import (
	"path/filepath"
	"testing"

	"almanac/analytics"
	"almanac/ingest"
	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
	"almanac/schema"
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

func run(t testing.TB, db *schema.DB) analytics.RunReport {
	t.Helper()
	report, err := analytics.Run(t.Context(), db, analytics.RunOptions{})
	testkit.Check(t, err)
	return report
}

func scenario(t testing.TB) *schema.DB {
	t.Helper()
	archive := testkit.Data(t, "scenario/archive")
	db := testkit.Warehouse(t, schema.Options{})
	load(t, db, archive)
	run(t, db)
	return db
}

func TestScenarioGivesEveryExpectedRow(t *testing.T) {
	t.Parallel()
	db := scenario(t)
	testkit.RequireScenario(t, db)
	testkit.Equal(t, "gaps among the kinds whose fields give their state", testkit.Value[string](t, db, `
		SELECT string_agg(facet || ' ' || day) FROM history JOIN reactions USING (capsule_id, kind)
		WHERE negative_control = 'mirror_gap' AND regexp_matches(kind, 'parity|cross_runtime')`), "VERSION 2026-09-29")
}
