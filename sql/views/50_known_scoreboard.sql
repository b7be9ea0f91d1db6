-- The capsules' scoreboard after the latest known run. It is stored for the last run of each day, and derived for any other.
CREATE VIEW store.known_scoreboard AS
WITH latest AS MATERIALIZED (
    SELECT max(run_id) AS run_id FROM store.known_runs
),
tallies AS NOT MATERIALIZED (
    SELECT 'capsules' AS part, *
    FROM rollup.levels
    WHERE run_id <= (SELECT max(run_id) FROM latest ANTI JOIN rollup.scoreboards USING (run_id))
)
SELECT 'capsules' AS forecast_set, * EXCLUDE (run_id)
FROM rollup.scoreboards
WHERE run_id = (FROM latest)
UNION ALL
SELECT * EXCLUDE (run_id, verdict), shows_skill(verdict, warm_brier, warm_uncertainty)
FROM warm_scoreboard('tallies')
LEFT JOIN (FROM rollup.verdicts WHERE run_id = (FROM latest)) USING (predictor)
WHERE getvariable('as_of') IS NOT NULL;
