-- One row per prediction that these runs score, with the key of its frozen probabilities.
WITH runs AS (
    SELECT run_id, recorded_at FROM store.runs WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT run_id, recorded_at FROM span
),
scored AS (
    SELECT capsule_key, run_id, observation_key, observation_at, outcome FROM outcomes_v1 WHERE status = 'scored'
),
frozen AS (
    SELECT capsule_key, run_id, subject_key, prediction_key
    FROM store.reactions
    WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT capsule_key, run_id, subject_key, prediction_key FROM reactions_v1
)
SELECT
    scored.run_id,
    prediction_key,
    subject_key,
    kind,
    is_hindcast_v1(recorded_at, observation_at) AS is_hindcast,
    outcome
FROM frozen
JOIN scored USING (capsule_key)
JOIN runs ON runs.run_id = frozen.run_id
JOIN (SELECT capsule_key AS observation_key, kind FROM arrivals_v1) USING (observation_key);
