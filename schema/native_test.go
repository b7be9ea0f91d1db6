package schema_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/schema/schematest"
)

func TestStatementsStopAtAFailureOrAnInterruptAndTheConnectionGoesOn(t *testing.T) {
	t.Parallel()
	db, err := schema.Scratch(t.Context(), schema.Options{})
	testkit.Check(t, err)
	defer db.Close()
	testkit.Fails(t, db.Exec(t.Context(), "CREATE TABLE done AS SELECT 1 AS step; SELECT error('no further'); INSERT INTO done VALUES (2)"), "no further")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stop, err := db.RegisterText("stop", 1, func() func([]string) string {
		return func([]string) string { interrupt(); return "" }
	})
	testkit.Check(t, err)
	// The interrupt comes among short statements, between which the engine forgets one.
	err = db.Exec(ctx, "SELECT "+stop+"('');"+strings.Repeat("SELECT 1;", 100)+"SELECT max(hash(range)) FROM range(1e15::BIGINT); INSERT INTO done VALUES (3)")
	testkit.Equal(t, "it was interrupted", errors.Is(err, context.Canceled), true)
	testkit.Equal(t, "steps done", schematest.Value[string](t, db, "SELECT list(step)::VARCHAR FROM done"), "[1]")
}
