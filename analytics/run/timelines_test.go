package run_test

import (
	"slices"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema/schematest"
)

func TestSubjectsSpellsAndChangesFollowFromHistory(t *testing.T) {
	t.Parallel()
	h, db := newUnruly(t, 300, 15), schematest.Warehouse(t, afterwards)
	for folders := range slices.Chunk(h.folders, 5) {
		load(t, db, h.dir, folders...)
		schematest.RequireTimelines(t, db) // while those capsules wait
		runDue(t, db)
		schematest.RequireTimelines(t, db)
	}
	runs, err := db.Runs(t.Context())
	testkit.Check(t, err)
	for _, run := range []int{0, 6, 14} {
		testkit.Check(t, db.SetAsOf(t.Context(), runs[run].Cutoff))
		testkit.Equal(t, "there are changes", schematest.RequireTimelines(t, db) > 5*run, true)
	}
}
