package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analytics/run"
	"almanac/analytics/trust"
	"almanac/internal/progress"
	"almanac/schema"
)

// Finisher is the part of an upgrade that needs the runner.
func Finisher(display progress.Display) schema.Finisher {
	return func(ctx context.Context, db *schema.DB, mustVerify bool) error {
		if err := run.FillRollups(ctx, db, display); err != nil || !mustVerify {
			return err
		}
		replayed, err := run.Replay(ctx, db, "", display)
		if err != nil {
			return err
		}
		if _, err := trust.Replay(ctx, db, &replayed.Comparison); err != nil {
			return err
		}
		// The owner has acknowledged the faults of some runs. The rollups were just made from the frozen rows, faults included.
		acknowledged, err := schema.Rows[int](ctx, db, "SELECT run_id FROM store.errata")
		for _, d := range replayed.Differences {
			if !slices.Contains(acknowledged, d.RunID) && (len(acknowledged) == 0 || !strings.HasPrefix(d.Table, "rollup.")) {
				return fmt.Errorf("a row is only %s, in %s; `almanac replay` lists all that differ, and `almanac rebuild` derives a new warehouse from the signed files", d.Side, d)
			}
		}
		return err
	}
}
