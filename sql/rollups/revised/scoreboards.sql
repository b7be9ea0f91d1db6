-- One row per day's last run and predictor with anything scored: the scoreboard once that run is over.
WITH so_far AS NOT MATERIALIZED (FROM running_levels)
SELECT run_id, * EXCLUDE (run_id, part, number, verdict), shows_skill(verdict, warm_brier, warm_uncertainty) AS shows_skill
FROM (SELECT * RENAME (predictor AS number) FROM warm_scoreboard('so_far'))
JOIN (SELECT part, run_id FROM day_ends) USING (part)
JOIN predictor_numbers USING (number)
LEFT JOIN verdicts USING (run_id, predictor);
