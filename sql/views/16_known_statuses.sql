-- One row per forecast, with its resolution if it has one.
CREATE VIEW store.known_statuses AS
SELECT
    forecast.*,
    status AS resolution, resolution.run_id AS resolving_run_id, resolved_at, observation_key, observation_at, next_state, outcome, scored_at
FROM store.known_forecasts AS forecast
LEFT JOIN store.known_outcomes AS resolution USING (capsule_key);
