-- The capsules' scoreboard, if the latest known run is the last of its day.
CREATE VIEW store.known_scoreboard AS
SELECT 'capsules' AS forecast_set, * EXCLUDE (run_id)
FROM rollup.scoreboards
WHERE run_id = (SELECT max(run_id) FROM store.known_runs);
