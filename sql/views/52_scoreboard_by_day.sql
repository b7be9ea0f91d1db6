-- One row per day and predictor: its scores on what the runs of that day scored.
--
--   day: The UTC date of the cutoff of the run that scored.
CREATE VIEW scoreboard_by_day AS
WITH known AS NOT MATERIALIZED (
    SELECT utc_date(cutoff) AS part, levels.* FROM rollup.levels JOIN store.known_runs USING (run_id)
)
SELECT 'capsules' AS forecast_set, part AS day, * EXCLUDE (part)
FROM warm_scoreboard('known');
