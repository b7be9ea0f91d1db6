-- One row per subject: n of its predictions were scored, s stayed, and the latest had last_outcome.
--
--   latest_observed_at: the latest time of a capsule that was not dated after its run's cutoff.
WITH seen AS (
    SELECT subject_key, max(observed_at) FILTER (observed_at <= cutoff) AS latest_observed_at
    FROM reactions
    JOIN runs USING (run_id)
    GROUP BY subject_key
),
counted AS (
    SELECT subject_key, count(*) AS n, sum(outcome)::BIGINT AS s, arg_max(outcome, (run_id, observation_at, observed_at)) AS last_outcome
    FROM scored_cases
    GROUP BY subject_key
)
SELECT
    subject_key,
    greatest(seen.latest_observed_at, earlier.latest_observed_at) AS latest_observed_at,
    coalesce(earlier.n, 0) + coalesce(counted.n, 0) AS n,
    coalesce(earlier.s, 0) + coalesce(counted.s, 0) AS s,
    coalesce(counted.last_outcome, earlier.last_outcome) AS last_outcome
FROM earlier_subject_totals AS earlier
FULL JOIN seen USING (subject_key)
LEFT JOIN counted USING (subject_key);
