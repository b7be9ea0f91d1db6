package schema_test

import (
	"errors"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestInOrderLeavesTheSettingAsItFoundIt(t *testing.T) {
	db, err := schema.Scratch(t.Context(), schema.Options{})
	testkit.Check(t, err)
	defer db.Close()
	isSet := func() bool {
		return schematest.Value[bool](t, db, "SELECT current_setting('preserve_insertion_order')")
	}
	for _, before := range []bool{false, true} {
		testkit.Check(t, db.Exec(t.Context(), "SET GLOBAL preserve_insertion_order = ?", before))
		testkit.Fails(t, db.InOrder(t.Context(), func() error {
			testkit.Equal(t, "the setting within", isSet(), true)
			return errors.New("the work failed")
		}), "the work failed")
		testkit.Equal(t, "the setting afterwards", isSet(), before)
	}
}
