package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"almanac/internal/text"
)

// evidence is a synthetic year of items for the trust index, in words that its default coefficients list.
type evidence struct{ items, subjects int }

const evidenceFile = "evidence.csv"

func (e evidence) write(_ context.Context, seed uint64, scale float64, _ int) (string, error) {
	random, rows := rand.New(rand.NewPCG(seed, 0)), []byte("subject,family,source,tier,observed_at\n")
	oneOf := func(words ...string) string { return words[random.IntN(len(words))] }
	items, subjects := scaled(e.items, scale), scaled(e.subjects, scale)
	for item := range items {
		at := lastMidnight.Add(-time.Duration(random.Int64N(int64(365 * 24 * time.Hour))))
		rows = fmt.Appendf(rows, "subject-%d,%s,%s,%s,%s\n", item%subjects, oneOf("security", "reliability", "provenance", "adoption"),
			oneOf("audit", "monitor", "review"), oneOf("verified", "reported"), at.Format(time.RFC3339))
	}
	description := fmt.Sprintf("%s of evidence on %s, seed %d", text.Count(items, "synthetic item"), text.Count(subjects, "subject"), seed)
	return description, os.WriteFile(evidenceFile, rows, 0o644)
}

func (evidence) timeMainJob(ctx context.Context, t *trial) {
	t.timeLines(ctx, "trust-index import "+evidenceFile, "trust-index cycle --at "+lastMidnight.Format(time.DateOnly))
}

func (evidence) timeTheRest(ctx context.Context, t *trial) {
	t.timeLines(ctx, "trust-index show", "trust-index show subject-0", "trust-index project", "trust-index coefficients")
}
