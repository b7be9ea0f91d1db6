-- One row per new capsule: its window, its inputs and the key of its probabilities.
--
--   latest_outcome_run_id: the run that scored the latest outcome which the published predictor could count. One that calls counts sees its own run's.
WITH predicted AS (
    SELECT
        capsule_key, prediction_key, split_part(predictor, '/', 1) AS family,
        predictor IN (FROM counting_predictors) AND run_id IN (SELECT run_id FROM scored) AS counts_own_run
    FROM answers
    JOIN predictions USING (run_id, probabilities)
)
SELECT
    capsule_key, run_id, subject_key, state, observed_at, opens_at, closes_at, meets_until,
    all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s,
    CASE
        WHEN counts_own_run THEN run_id
        WHEN stand_in_n IS NOT NULL AND family IN ('persistence-laplace', 'climatology-hier') THEN NULL
        WHEN family = 'persistence-laplace' THEN state_latest_run_id
        ELSE all_latest_run_id
    END AS latest_outcome_run_id,
    prediction_key
FROM inputs
JOIN predicted USING (capsule_key);
