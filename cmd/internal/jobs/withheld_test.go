package jobs_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"almanac/analytics/definitions"
	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestNothingNamesOrCountsAWithheldState(t *testing.T) {
	t.Parallel()
	o, days := newOperator(t, ""), generate(t, 1, 3)
	o.isShown = false
	o.daily(days[0])
	o.with(func(db *schema.DB) {
		_, err := definitions.Add(t.Context(), db, "mine/1", "SELECT capsule_id, if(subject_id = 'our-secret-host', 0.1, 0.9) AS probability FROM prediction_inputs")
		testkit.Check(t, err)
	})
	o.daily(days...)
	// The method's own text names two states, whatever the data hold.
	const secrets = "SELECT state FROM capsules WHERE NOT contains(state, 'CONSISTENT') UNION SELECT 'our-secret-host'"
	testkit.Equal(t, "files with a state or the definition's text", fmt.Sprint(o.mentions(secrets)), "[]")
	testkit.Equal(t, "counts of negative controls", bytes.Contains(testkit.ReadFile(t, o.out+"/api/latest.json"), []byte(`"negative_control"`)), false)

	o.isShown = true
	o.daily(days...)
	testkit.Equal(t, "once shown, the definition's text", len(o.mentions("SELECT 'our-secret-host'")), 1)
	testkit.Equal(t, "and the counts", len(testkit.Tree(t, o.out, "data/state_counts")), 3)
}

// The umask belongs to the process, so this test runs alone.
func TestTheLogIsNoMoreReadableThanItsWarehouse(t *testing.T) {
	o := newOperator(t, "")
	testkit.WriteFile(t, o.Warehouse.Path, schematest.Empty(t))
	testkit.Check(t, os.Chmod(o.Warehouse.Path, 0o640))
	o.with(func(db *schema.DB) {
		testkit.Check(t, db.Log(t.Context(), "test", "", nil))
		log, err := os.Stat(o.Warehouse.Path + ".wal")
		testkit.Check(t, err)
		testkit.Equal(t, "what the log allows beyond the warehouse", log.Mode()&^0o640, 0)
	})
}
