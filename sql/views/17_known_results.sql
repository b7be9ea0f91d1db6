-- One row per forecast, with its status after the latest known run, and the capsule that scored it.
CREATE VIEW store.known_results AS
SELECT
    forecast.*,
    store.status_of(resolution, closes_at, meets_until, (SELECT max(cutoff) FROM store.known_runs)) AS status,
    observation.capsule_id AS observation_id,
    observation.batch_key AS observation_batch_key
FROM store.known_statuses AS forecast
LEFT JOIN store.capsules AS observation ON observation.capsule_key = observation_key;
