-- One row on the warehouse as a whole, at the time $1. What is dated after it does not count as the newest.
WITH last_run AS (SELECT count(*) AS runs, max(cutoff) AS last_cutoff FROM store.runs)
SELECT *
FROM last_run,
    (SELECT count(*) AS indexes, max(as_of) FILTER (as_of <= $1) AS newest_index_at, count(*) FILTER (as_of > $1) AS indexes_dated_ahead FROM store.indexes),
    (SELECT
        count(*) FILTER (status = 'verified') AS verified_batches,
        count(*) FILTER (status = 'missing') AS missing_batches,
        count(*) FILTER (status = 'refused') AS refused_batches,
        count(*) FILTER (status = 'verified' AND NOT is_shown) AS withheld_batches,
        max(published_at) FILTER (status = 'verified' AND published_at <= $1) AS newest_batch_at,
        count(*) FILTER (status = 'verified' AND run_id IS NULL) AS batches_awaiting_a_run,
        count(*) FILTER (status = 'verified' AND run_id IS NULL AND published_at <= last_cutoff) AS batches_loaded_late,
        (sum(n_capsules) FILTER (status = 'verified') - (SELECT count(*) - count(DISTINCT capsule_id) FROM store.copies))::BIGINT AS capsules
    FROM batches, last_run),
    (SELECT max(observed_at) AS newest_observation_at FROM store.capsules WHERE observed_at <= $1),
    (SELECT count(*) AS files_kept_for_retry FROM store.kept
        WHERE sha256 NOT IN (SELECT sha256 FROM store.documents) OR batch_root NOT IN (SELECT batch_root FROM store.batches)),
    (SELECT is_loading AS ingest_was_interrupted FROM store.format),
    (SELECT list(DISTINCT kind ORDER BY kind) AS kinds_on_default_schedule
        FROM store.batches LEFT JOIN store.kinds USING (kind) WHERE period_days IS NULL AND '*' NOT IN (SELECT kind FROM store.kinds))
