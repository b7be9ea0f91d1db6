package schema_test

import (
	"context"
	"errors"
	"testing"

	"almanac/internal/testkit"
	"almanac/schema"
)

func TestAStreamThatFailsDoesNotLookFinished(t *testing.T) {
	db, err := schema.Scratch(t.Context(), schema.Options{Threads: 1, Memory: "32MB"})
	testkit.Check(t, err)
	defer db.Close()
	rows := 0
	count := func(chunk schema.Chunk) error {
		rows += chunk.Rows
		return nil
	}
	testkit.Check(t, db.EachChunk(t.Context(), "FROM range(5000)", count))
	testkit.Equal(t, "rows", rows, 5000)

	err = db.EachChunk(t.Context(), "SELECT if(i < 20000000, i, error('too far')) FROM range(20000001) AS numbers (i)", count)
	testkit.Fails(t, err, "too far")
	testkit.Equal(t, "rows came before the failure", rows > 5000, true)

	testkit.Fails(t, db.EachChunk(t.Context(), "FROM absent", count), "absent")
	err = db.EachChunk(t.Context(), "SELECT list(i) FROM range(100000000) AS numbers (i)", count)
	testkit.Equal(t, "want of memory is told apart", errors.Is(err, schema.ErrMemory), true)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = db.EachChunk(ctx, "FROM range(1000000000000)", func(schema.Chunk) error {
		cancel()
		return nil
	})
	testkit.Equal(t, "an interrupt is told apart", errors.Is(err, context.Canceled), true)
	testkit.Check(t, db.EachChunk(t.Context(), "SELECT 1", count))
}
