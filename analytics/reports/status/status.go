// Package status reports on the warehouse as a whole.
package status

import (
	"context"
	"time"

	"almanac/analytics/run"
	"almanac/internal/wire"
	"almanac/schema"
	"almanac/sql"
)

// Status says how current the warehouse is, and what waits.
type Status struct {
	Publisher   string    `json:"publisher"`
	IsSynthetic bool      `json:"is_synthetic"`
	CheckedAt   time.Time `json:"checked_at"`

	Indexes           int       `json:"indexes"`
	NewestIndex       time.Time `json:"newest_index_at,omitzero"`
	FutureIndexes     int       `json:"indexes_dated_ahead"`
	VerifiedBatches   int       `json:"verified_batches"`
	MissingBatches    int       `json:"missing_batches"`
	RefusedBatches    int       `json:"refused_batches"`
	WithheldBatches   int       `json:"withheld_batches"`
	NewestBatch       time.Time `json:"newest_batch_at,omitzero"`
	Capsules          int       `json:"capsules"`
	NewestObservation time.Time `json:"newest_observation_at,omitzero"`
	Runs              int       `json:"runs"`
	LastCutoff        time.Time `json:"last_cutoff,omitzero"`

	// UnarrivedBatches wait for a run; LateBatches are those among them that missed their own.
	UnarrivedBatches int `json:"batches_awaiting_a_run"`
	LateBatches      int `json:"batches_loaded_late"`
	// KeptFiles were refused, and are tried again with each new key or release.
	KeptFiles    int             `json:"files_kept_for_retry"`
	IsLoading    bool            `json:"ingest_was_interrupted"`
	DueCutoffs   []run.DueCutoff `json:"due_cutoffs"`
	DefaultKinds []string        `json:"kinds_on_default_schedule"`
}

// BatchAge is the time since the newest verified batch was published. Indexes do
// not count: the publisher can go on issuing them with nothing new.
func (s Status) BatchAge() time.Duration { return s.CheckedAt.Sub(s.NewestBatch) }

// RunAge is the time since the last run's cutoff.
func (s Status) RunAge() time.Duration { return s.CheckedAt.Sub(s.LastCutoff) }

// Read reads the status.
func Read(ctx context.Context, db *schema.DB) (Status, error) {
	now := db.Options.Clock()
	s, err := schema.One[Status](ctx, db, sql.Query("status/status"), now)
	if err != nil {
		return s, err
	}
	if s.Publisher, err = db.Publisher(ctx); err != nil {
		return s, err
	}
	s.IsSynthetic, s.CheckedAt = wire.IsSynthetic(s.Publisher), now
	s.DueCutoffs, err = run.DueCutoffs(ctx, db, now)
	return s, err
}
