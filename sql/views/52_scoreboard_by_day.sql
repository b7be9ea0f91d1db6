-- One row per forecast set, day and predictor: its scores on what was scored on that day.
--
--   day: The UTC date of the cutoff of the run that scored or, in an imported set, of resolved_at. A question without one is in no day.
CREATE VIEW scoreboard_by_day AS
WITH known AS NOT MATERIALIZED (
    SELECT utc_date(cutoff) AS part, levels.* FROM rollup.levels JOIN store.known_runs USING (run_id)
)
SELECT 'capsules' AS forecast_set, part AS day, * EXCLUDE (part)
FROM warm_scoreboard('known')
UNION ALL
FROM (
    WITH dated AS NOT MATERIALIZED (
        SELECT * REPLACE ({'name': part, 'day': utc_date(resolved_at)} AS part) FROM forecast.imported_scores WHERE resolved_at IS NOT NULL
    ),
    imported AS NOT MATERIALIZED (FROM levels_of('dated'))
    SELECT part.name AS forecast_set, part.day, * EXCLUDE (part), n AS n_warm, brier AS warm_brier, uncertainty AS warm_uncertainty
    FROM scoreboard('imported')
)
-- Saying so lets a query for the capsules skip this half.
WHERE forecast_set <> 'capsules';
