-- One row per run and predictor with anything scored: the scoreboard once that run is over.
WITH so_far AS NOT MATERIALIZED (FROM running_levels),
moments_so_far AS (FROM running_moments),
verdicts AS (SELECT part, predictor_a AS predictor, verdict FROM comparisons('moments_so_far'))
SELECT part AS run_id, * EXCLUDE (part, number, verdict), shows_skill(verdict, warm_brier, warm_uncertainty) AS shows_skill
FROM (SELECT * RENAME (predictor AS number) FROM warm_scoreboard('so_far'))
JOIN predictor_numbers USING (number)
LEFT JOIN verdicts USING (part, predictor);
