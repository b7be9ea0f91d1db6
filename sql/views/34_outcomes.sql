-- One row per capsule with a reaction: what became of its prediction.
CREATE VIEW outcomes AS
SELECT
    capsule.capsule_id,
    capsule.kind,
    store.status_of(status, cutoff, closes_at, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    observation.capsule_id AS observation_id,
    outcome,
    CASE WHEN outcome IS NOT NULL THEN resolved_at END AS scored_at
FROM store.reactions
JOIN store.known_runs USING (run_id)
JOIN store.capsules AS capsule USING (capsule_key)
LEFT JOIN store.known_outcomes USING (capsule_key)
LEFT JOIN store.capsules AS observation ON observation.capsule_key = observation_key;
