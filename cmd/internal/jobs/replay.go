package jobs

import (
	"context"

	"almanac/analytics/reports/reproduce"
	"almanac/analytics/run"
	"almanac/analytics/trust"
	"almanac/ingest"
	"almanac/schema"
)

// Replayed is the stored bytes verified again, and the runs and trust cycles derived again.
type Replayed struct {
	Verdict string           `json:"verdict"`
	Stored  ingest.Rechecked `json:"stored"`
	run.Replayed
	Trust struct {
		Cycles int `json:"cycles"`
	} `json:"trust_index"`
}

// Replay checks the whole warehouse, or one day's runs, and changes nothing.
func (e Env) Replay(ctx context.Context, day string) (Replayed, error) {
	return schema.With(ctx, schema.Read, e.Warehouse.Bounded(), func(db *schema.DB) (r Replayed, err error) {
		if err := db.Exec(ctx, "SET GLOBAL preserve_insertion_order = false"); err != nil {
			return r, err
		}
		if r.Stored, err = ingest.Recheck(ctx, db, day, e.Progress); err != nil {
			return r, err
		}
		if r.Replayed, err = run.Replay(ctx, db, day, e.Progress); err == nil && day == "" {
			r.Trust.Cycles, err = trust.Replay(ctx, db, &r.Comparison)
		}
		if r.Verdict = reproduce.Reproduced; err != nil || len(r.Stored.Faults)+len(r.Differences) > 0 {
			r.Verdict = reproduce.Differs
		}
		return r, err
	})
}
