-- One row per forecast set and predictor: its scores over all that it answered and that has resolved.
CREATE VIEW scoreboard AS
SELECT 'capsules' AS forecast_set, * EXCLUDE (run_id)
FROM store.scoreboards
WHERE run_id = (SELECT max(run_id) FROM store.known_runs)
UNION ALL
FROM (
    WITH imported AS NOT MATERIALIZED (FROM levels_of_v1('forecast.imported_scores'))
    FROM scoreboard_v1('imported')
)
-- Saying so lets a query for the capsules skip this half.
WHERE part <> 'capsules';
