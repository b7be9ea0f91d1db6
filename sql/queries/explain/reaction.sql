-- The reaction of the capsule with key $1, and what became of it.
WITH forecast AS (FROM store.known_statuses WHERE capsule_key = $1)
SELECT
    forecast.run_id, cutoff, integrity_control, negative_control, control_reason, counterfactual,
    predictor, probability, opens_at, closes_at,
    store.status_of(resolution, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    (SELECT capsule_id FROM store.capsules WHERE capsule_key IN (SELECT observation_key FROM forecast)) AS observation_id,
    next_state, outcome, scored_at,
    is_hindcast(recorded_at, observation_at) AS is_hindcast
FROM forecast
JOIN (FROM store.known_controls WHERE capsule_key = $1) USING (capsule_key)
