package registry

import (
	"context"
	"fmt"
	"slices"
	"time"

	"almanac/internal/manifest"
	"almanac/schema"
)

// StandInReport is a stand-in and the probability that it gives.
type StandInReport struct {
	manifest.StandIn
	Probability float64 `json:"probability"`
	IsNew       bool    `json:"is_new"`
}

// AddStandIn records a comparison of two registry snapshots, for runs with a cutoff after asOf. Repeating it changes nothing.
func AddStandIn(ctx context.Context, db *schema.DB, c Comparison, asOf time.Time) (StandInReport, error) {
	if now := db.Options.Clock(); asOf.After(now) {
		return StandInReport{}, fmt.Errorf("a snapshot cannot be from the future: found %s, wanted %s or earlier", asOf.Format(time.RFC3339), now.Format(time.RFC3339))
	}
	hashes := func(files []File) (all []string) {
		for _, f := range files {
			all = append(all, f.SHA256)
		}
		return all
	}
	held, err := schema.Rows[manifest.StandIn](ctx, db, "FROM store.stand_ins ORDER BY stand_in_id")
	if err != nil {
		return StandInReport{}, err
	}
	r := StandInReport{IsNew: true, StandIn: manifest.StandIn{
		ID: len(held) + 1, AsOf: asOf, InBoth: c.InBoth, Stayed: c.Stayed,
		OldSHA256: hashes(c.OldFiles), NewSHA256: hashes(c.NewFiles), RecordedAt: db.Options.Clock(),
	}}
	for _, s := range held {
		if s.AsOf.Equal(asOf) && slices.Equal(s.OldSHA256, r.OldSHA256) && slices.Equal(s.NewSHA256, r.NewSHA256) {
			r.StandIn, r.IsNew = s, false
		}
	}
	if r.Probability, err = schema.One[float64](ctx, db, "SELECT stand_in_v1(?, ?)", r.Stayed, r.InBoth); err != nil || !r.IsNew {
		return r, err
	}
	return r, db.Transact(ctx, func() error {
		if err := db.Append("store.stand_ins", []schema.Row{r.Row()}); err != nil {
			return err
		}
		return db.Log(ctx, "stand-in", fmt.Sprintf("%d of %d versions stayed", r.Stayed, r.InBoth), nil)
	})
}
