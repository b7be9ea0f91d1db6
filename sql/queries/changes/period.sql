-- The time from which to list changes, unless ? gives it, and the first time after the latest run.
SELECT
    coalesce(?::TIMESTAMPTZ, date_trunc('day', max(cutoff))) AS since,
    greatest(since, max(cutoff) + INTERVAL 1 MICROSECOND) AS next_since,
    (SELECT count(*) FROM store.known_batches WHERE run_id IS NULL) AS waiting_batches
FROM store.known_runs
