-- One row per new capsule: all that a predictor may know of it: counts of the outcomes of earlier runs, and its context.
--
-- A run's stand-in serves contract parity in two states, until that kind has a scored pair.
WITH groups AS (
    SELECT group_counts.*, stand_ins.n AS stand_in_n, stand_ins.s AS stand_in_s
    FROM group_counts
    JOIN runs USING (run_id)
    LEFT JOIN stand_ins
        ON stand_ins.stand_in_id = runs.stand_in_id
        AND kind = 'measurement.contract_parity' AND state IN ('CONSISTENT', 'INCONSISTENT') AND kind_n = 0
)
SELECT
    capsule_key, capsule.run_id, capsule.subject_key, opens_at, closes_at, meets_until, all_latest_run_id, state_latest_run_id,
    cutoff, kind, state, observed_at,
    all_n, all_s, kind_n, kind_s, state_n, state_s,
    coalesce(earlier.n, 0) + coalesce(since.n, 0) AS subject_n,
    coalesce(earlier.s, 0) + coalesce(since.s, 0) AS subject_s,
    coalesce(since.last_outcome, earlier.last_outcome) AS last_outcome,
    stand_in_n, stand_in_s,
    contexts.* EXCLUDE (capsule_key, run_id)
FROM windows AS capsule
JOIN groups USING (run_id, kind, state)
LEFT JOIN contexts USING (capsule_key, run_id)
LEFT JOIN earlier_subject_totals AS earlier USING (subject_key)
LEFT JOIN subject_counts AS since
    ON since.subject_key = capsule.subject_key
    AND since.run_id < capsule.run_id
    AND (since.next_run_id < capsule.run_id) IS NOT TRUE;
