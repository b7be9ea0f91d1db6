-- The reaction of the capsule with key $1, and what became of it.
WITH resolution AS (FROM store.known_outcomes WHERE capsule_key = $1)
SELECT
    reaction.run_id, cutoff, integrity_control, negative_control, control_reason, counterfactual,
    predictor, probability, opens_at, closes_at,
    store.status_of(status, cutoff, closes_at, (SELECT max(cutoff) FROM store.runs)) AS status,
    (SELECT capsule_id FROM store.capsules WHERE capsule_key IN (SELECT observation_key FROM resolution)) AS observation_id,
    next_state, outcome,
    CASE WHEN outcome IS NOT NULL THEN resolved_at END AS scored_at,
    is_hindcast_v1(recorded_at, observation_at) AS is_hindcast
FROM (FROM store.reactions WHERE capsule_key = $1) AS reaction
JOIN store.runs USING (run_id)
JOIN store.predictions USING (prediction_key)
JOIN (FROM store.known_controls WHERE capsule_key = $1) USING (capsule_key)
LEFT JOIN resolution USING (capsule_key)
