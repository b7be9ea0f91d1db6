-- One row per subject and run that scores it: what these runs have scored of it, up to and in that one.
--
--   n: scored predictions, of which s stayed.
--   last_outcome: that of the run's latest observation, and then of its latest predicted capsule.
--   next_run_id: the next of these runs that scores the subject; null for none.
WITH by_run AS (
    SELECT subject_key, run_id, count(*) AS n, sum(outcome)::BIGINT AS s, arg_max(outcome, (observation_at, observed_at)) AS last_outcome
    FROM scored
    GROUP BY subject_key, run_id
)
SELECT
    subject_key,
    run_id,
    (sum(n) OVER so_far)::BIGINT AS n,
    (sum(s) OVER so_far)::BIGINT AS s,
    last_outcome,
    lead(run_id) OVER so_far AS next_run_id
FROM by_run
WINDOW so_far AS (PARTITION BY subject_key ORDER BY run_id ROWS UNBOUNDED PRECEDING);
