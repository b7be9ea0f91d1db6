-- One row per subject: what the next run needs to know of it, so that no run reads all history.
WITH latest AS (
    SELECT subject_key, max(latest_observed_at) AS latest_observed_at
    FROM windows_v1
    GROUP BY subject_key
),
counts AS (
    SELECT subject_key, n, s, last_outcome FROM subject_counts_v1 WHERE next_run_id IS NULL
)
SELECT
    subject_key,
    greatest(latest.latest_observed_at, carried.latest_observed_at) AS latest_observed_at,
    coalesce(counts.n, carried.n, 0) AS n,
    coalesce(counts.s, carried.s, 0) AS s,
    coalesce(counts.last_outcome, carried.last_outcome) AS last_outcome
FROM carried_subject_totals AS carried
FULL JOIN latest USING (subject_key)
LEFT JOIN counts USING (subject_key);
