-- One row per capsule with a reaction: what became of its prediction.
CREATE VIEW outcomes AS
SELECT
    forecast.capsule_id,
    forecast.kind,
    store.status_of(resolution, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    observation.capsule_id AS observation_id,
    outcome,
    scored_at,
    timeline_id
FROM store.known_statuses AS forecast
LEFT JOIN store.capsules AS observation ON observation.capsule_key = observation_key;
