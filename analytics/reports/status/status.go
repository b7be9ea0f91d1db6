// Package status reports on the warehouse as a whole.
package status

import (
	"context"
	"time"

	"almanac/analytics/run"
	"almanac/internal/wire"
	"almanac/schema"
)

// Status says how current the warehouse is, and what waits.
type Status struct {
	Publisher   string    `json:"publisher"`
	IsSynthetic bool      `json:"is_synthetic"`
	CheckedAt   time.Time `json:"checked_at"`

	Indexes           int       `json:"indexes"`
	NewestIndex       time.Time `json:"newest_index_at,omitzero"`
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
	// KeptFiles were refused for their signer or version, and are tried again by each ingest.
	KeptFiles    int             `json:"files_kept_for_retry"`
	IsLoading    bool            `json:"ingest_was_interrupted"`
	DueCutoffs   []run.DueCutoff `json:"due_cutoffs"`
	DefaultKinds []string        `json:"kinds_on_default_schedule"`
}

// Age is the time since the newest verified batch was published. Indexes do
// not count: the publisher can go on issuing them with nothing new.
func (s Status) Age() time.Duration { return s.CheckedAt.Sub(s.NewestBatch) }

// Read reads the status.
func Read(ctx context.Context, db *schema.DB) (Status, error) {
	now := db.Options.Clock()
	s, err := schema.One[Status](ctx, db, `
		WITH last_run AS (SELECT count(*) AS runs, max(cutoff) AS last_cutoff FROM store.runs)
		SELECT *
		FROM last_run,
			(SELECT count(*) AS indexes, max(as_of) AS newest_index_at FROM store.indexes),
			(SELECT
				count(*) FILTER (status = 'verified') AS verified_batches,
				count(*) FILTER (status = 'missing') AS missing_batches,
				count(*) FILTER (status = 'refused') AS refused_batches,
				count(*) FILTER (status = 'verified' AND NOT is_shown) AS withheld_batches,
				max(published_at) FILTER (status = 'verified') AS newest_batch_at,
				count(*) FILTER (status = 'verified' AND run_id IS NULL) AS batches_awaiting_a_run,
				count(*) FILTER (status = 'verified' AND run_id IS NULL AND published_at <= last_cutoff) AS batches_loaded_late,
				(sum(n_capsules) FILTER (status = 'verified') - (SELECT count(*) - count(DISTINCT capsule_id) FROM store.copies))::BIGINT AS capsules
			FROM batches, last_run),
			(SELECT max(observed_at) AS newest_observation_at FROM store.capsules WHERE observed_at <= ?),
			(SELECT count(*) AS files_kept_for_retry FROM store.kept
				WHERE sha256 NOT IN (SELECT sha256 FROM store.documents) OR batch_root NOT IN (SELECT batch_root FROM store.batches)),
			(SELECT is_loading AS ingest_was_interrupted FROM store.format),
			(SELECT list(DISTINCT kind ORDER BY kind) AS kinds_on_default_schedule
				FROM store.batches LEFT JOIN store.kinds USING (kind) WHERE period_days IS NULL)`, now)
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
