package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"almanac/internal/manifest"
	"almanac/schema"
)

// DueCutoff is a cutoff without a run.
type DueCutoff struct {
	Cutoff time.Time `json:"cutoff"`
	// AwaitedBatches counts those that its index is the first to list, and that are not verified.
	AwaitedBatches int       `json:"awaited_batches"`
	WaitsUntil     time.Time `json:"waits_until"`
	IsWaiting      bool      `json:"is_waiting"`
}

// DueCutoffs lists the cutoffs up to clock that have no run.
func DueCutoffs(ctx context.Context, db *schema.DB, clock time.Time) ([]DueCutoff, error) {
	return schema.Rows[DueCutoff](ctx, db, "FROM due_cutoffs_v1(?::TIMESTAMPTZ) ORDER BY cutoff", clock)
}

// plan decides the next runs: their cutoffs, and what arrives in each.
func plan(ctx context.Context, db *schema.DB, forced time.Time) (runs []manifest.Run, waiting []DueCutoff, err error) {
	last, err := schema.One[struct {
		RunID     int
		Cutoff    time.Time
		IsLoading bool
	}](ctx, db, "SELECT max(run_id) AS run_id, max(cutoff) AS cutoff, (SELECT is_loading FROM store.format) AS is_loading FROM store.runs")
	now := db.Options.Clock()
	switch {
	case err != nil:
		return nil, nil, err
	case last.IsLoading:
		return nil, nil, errors.New("the last ingest was interrupted, and a run now would be frozen without its batches; repeat that ingest first")
	case forced.After(now):
		return nil, nil, fmt.Errorf("the cutoff is in the future: found %s, wanted %s or earlier", forced.Format(time.RFC3339), now.Format(time.RFC3339))
	case !forced.IsZero() && forced.Before(last.Cutoff):
		return nil, nil, fmt.Errorf("runs are never restated: found the cutoff %s, wanted one after the last run's, %s", forced.Format(time.RFC3339), last.Cutoff.Format(time.RFC3339))
	}
	due, err := DueCutoffs(ctx, db, now)
	if err != nil {
		return nil, nil, err
	}
	var cutoffs []time.Time
	waiting = []DueCutoff{}
	for _, d := range due {
		switch {
		case d.Cutoff.Before(forced) || forced.IsZero() && !d.IsWaiting:
			cutoffs = append(cutoffs, d.Cutoff)
		case d.IsWaiting && d.Cutoff.After(forced):
			waiting = append(waiting, d)
		}
	}
	if forced.After(last.Cutoff) {
		cutoffs = append(cutoffs, forced)
	}
	for i, cutoff := range cutoffs {
		runs = append(runs, manifest.Run{ID: last.RunID + 1 + i, Cutoff: cutoff, RecordedAt: now})
	}
	if len(runs) > 0 {
		err = assign(ctx, db, runs)
	}
	return runs, waiting, err
}

// assign gives each batch and index that has not arrived to the first run whose
// cutoff is not before it, and each run its stand-in and the current definitions.
func assign(ctx context.Context, db *schema.DB, runs []manifest.Run) error {
	firstFrom := func(at time.Time) int {
		return slices.IndexFunc(runs, func(run manifest.Run) bool { return !run.Cutoff.Before(at) })
	}
	err := schema.Each(ctx, db, "FROM unarrived_batches_v1() ORDER BY batch_root", nil, func(batch manifest.Arrival) error {
		if i := firstFrom(batch.PublishedAt); i >= 0 {
			runs[i].Batches = append(runs[i].Batches, batch)
		}
		return nil
	})
	if err != nil {
		return err
	}
	type dated struct {
		IndexSHA256 string
		StandInID   int
		AsOf        time.Time
	}
	err = schema.Each(ctx, db, "SELECT index_sha256, as_of FROM store.indexes ANTI JOIN store.run_indexes USING (index_sha256) ORDER BY 1", nil, func(index dated) error {
		if i := firstFrom(index.AsOf); i >= 0 {
			runs[i].Indexes = append(runs[i].Indexes, index.IndexSHA256)
		}
		return nil
	})
	if err != nil {
		return err
	}
	standIns, err := schema.Rows[dated](ctx, db, "SELECT stand_in_id, as_of FROM store.stand_ins ORDER BY as_of, stand_in_id")
	if err != nil {
		return err
	}
	catalog, err := db.Definitions(ctx)
	if err != nil {
		return err
	}
	current := catalog.Current()
	for i := range runs {
		runs[i].DefinitionSet = current.Fingerprint()
		for _, standIn := range standIns {
			if standIn.AsOf.Before(runs[i].Cutoff) {
				runs[i].StandInID = standIn.StandInID
			}
		}
	}
	return db.RecordDefinitionSet(ctx, current)
}
