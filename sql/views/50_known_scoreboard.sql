-- The capsules' half of the scoreboard.
CREATE VIEW store.known_scoreboard AS
SELECT 'capsules' AS forecast_set, * EXCLUDE (run_id)
FROM rollup.scoreboards
WHERE run_id = (SELECT max(run_id) FROM store.known_runs);
