package jobs_test

import (
	"testing"

	"almanac/analytics/reports/explain"
	"almanac/analytics/run"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestASubjectIsExplainedThoughItsIDStartsACapsules(t *testing.T) {
	t.Parallel()
	o := newOperator(t, "")
	testkit.WriteFile(t, o.Warehouse.Path, schematest.Empty(t))
	_, err := o.Ingest(t.Context(), o.options(generate(t, 1, 1)...).Ingest)
	testkit.Check(t, err)
	_, err = o.Env.Run(t.Context(), run.Options{})
	testkit.Check(t, err)
	o.with(func(db *schema.DB) {
		id := schematest.Value[string](t, db, "SELECT min(capsule_id) FROM capsules")
		testkit.Check(t, db.Exec(t.Context(), "UPDATE store.subjects SET subject_id = ? WHERE subject_key = (SELECT min(subject_key) FROM store.subjects)", id[:4]))
		subject, err := explain.Target(t.Context(), db, id[:4])
		testkit.Check(t, err)
		testkit.Equal(t, "capsules in the subject's timeline", len(subject.Timeline), 1)
		capsule, err := explain.Target(t.Context(), db, id[:5])
		testkit.Check(t, err)
		testkit.Equal(t, "the capsule, by one more digit", capsule.Capsule.CapsuleID.String(), id)
	})
}
