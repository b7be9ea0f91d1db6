-- One row per forecast set and predictor: its scores over all that it answered and that has resolved.
CREATE VIEW scoreboard AS
FROM store.known_scoreboard
UNION ALL
FROM (
    -- A time within a day has no stored scoreboard.
    WITH latest AS MATERIALIZED (SELECT max(run_id) AS run_id FROM store.known_runs),
    tallies AS NOT MATERIALIZED (
        SELECT 'capsules' AS part, * FROM rollup.levels WHERE run_id <= (SELECT max(run_id) FROM latest ANTI JOIN rollup.scoreboards USING (run_id))
    )
    SELECT * EXCLUDE (run_id, verdict), shows_skill(verdict, warm_brier, warm_uncertainty)
    FROM warm_scoreboard('tallies')
    LEFT JOIN (FROM rollup.verdicts WHERE run_id = (FROM latest)) USING (predictor)
    WHERE getvariable('as_of') IS NOT NULL
)
UNION ALL
FROM (
    WITH imported AS NOT MATERIALIZED (FROM levels_of('forecast.imported_scores')),
    against_base_rate AS (
        SELECT
            part, predictor AS predictor_a, '' AS predictor_b, outcome, probability AS probability_a,
            (sum(outcome) OVER answered)::BIGINT / count(*) OVER answered AS probability_b
        FROM forecast.imported_scores
        WINDOW answered AS (PARTITION BY part, predictor)
    ),
    verdicts AS (SELECT part, predictor_a AS predictor, verdict FROM paired('against_base_rate'))
    SELECT * EXCLUDE (verdict), n AS n_warm, brier AS warm_brier, uncertainty AS warm_uncertainty, shows_skill(verdict, brier, uncertainty)
    FROM scoreboard('imported')
    LEFT JOIN verdicts USING (part, predictor)
)
-- Saying so lets a query for the capsules skip this half.
WHERE part <> 'capsules';
