WITH so_far AS (
    SELECT runs.run_id AS part, plain_levels.* FROM runs JOIN plain_levels ON plain_levels.run_id <= runs.run_id
    WHERE runs.run_id IN (SELECT max(run_id) FROM runs GROUP BY day)
),
verdicts AS (SELECT part, predictor_a AS predictor, verdict FROM comparisons_v1('plain_skill_moments'))
SELECT part AS run_id, * EXCLUDE (part, verdict), shows_skill_v1(verdict, warm_brier, warm_uncertainty) AS shows_skill
FROM warm_scoreboard_v1('so_far')
LEFT JOIN verdicts USING (part, predictor);
