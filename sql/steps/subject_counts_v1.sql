-- One row per subject and run that scores it: the subject's counts once that run is over.
WITH by_run AS (
    SELECT
        subject_key,
        outcomes_v1.run_id,
        count(*) AS n,
        sum(outcome)::BIGINT AS s,
        -- Two scored predictions never tie on both times with different states,
        -- so the last tie-breaker, the capsule's id, could not change the outcome.
        arg_max(outcome, (epoch_us(observation_at)::HUGEINT * 1000000000000000000) + epoch_us(observed_at)) AS last_outcome
    FROM outcomes_v1
    JOIN unresolved_v1 USING (capsule_key)
    WHERE status = 'scored'
    GROUP BY subject_key, outcomes_v1.run_id
)
SELECT
    subject_key,
    run_id,
    coalesce(carried.n, 0) + (sum(by_run.n) OVER so_far)::BIGINT AS n,
    coalesce(carried.s, 0) + (sum(by_run.s) OVER so_far)::BIGINT AS s,
    by_run.last_outcome,
    lead(run_id) OVER so_far AS next_run_id
FROM by_run
LEFT JOIN carried_subject_totals AS carried USING (subject_key)
WINDOW so_far AS (PARTITION BY subject_key ORDER BY run_id ROWS UNBOUNDED PRECEDING);
