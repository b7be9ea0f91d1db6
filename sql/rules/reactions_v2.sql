-- One row per new capsule: its window, its inputs and the key of its probabilities.
--
--   latest_outcome_run_id: the run that scored the latest outcome which the published predictor counted.
WITH predicted AS (
    SELECT capsule_key, prediction_key, starts_with(predictor, 'persistence-laplace/') AS counts_own_state_only
    FROM answers
    JOIN predictions USING (run_id, probabilities)
)
SELECT
    capsule_key, run_id, subject_key, state, observed_at, opens_at, closes_at, meets_until,
    all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s,
    CASE
        WHEN stand_in_n IS NOT NULL THEN NULL
        WHEN counts_own_state_only THEN state_latest_run_id
        ELSE all_latest_run_id
    END AS latest_outcome_run_id,
    prediction_key
FROM inputs
JOIN predicted USING (capsule_key);
