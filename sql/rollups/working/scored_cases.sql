-- One row per prediction that these runs scored, with the key of its frozen probabilities.
SELECT
    outcomes.run_id, prediction_key, subject_key, kind, state, observed_at, observation_at,
    is_hindcast(recorded_at, observation_at) AS is_hindcast,
    is_warm, outcome
FROM pending
JOIN outcomes USING (capsule_key)
WHERE status = 'scored';
