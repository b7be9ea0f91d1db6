-- One row per run and distinct list of probabilities that its predictors gave a capsule.
--
--   probabilities: one for each of the run's predictors, in the order of their names.
--   probability: the one that is published.
SELECT
    (SELECT coalesce(max(prediction_key), 0) FROM earlier_predictions) + row_number() OVER (ORDER BY run_id, probabilities) AS prediction_key,
    run_id,
    predictor,
    probabilities[position] AS probability,
    probabilities
FROM (SELECT DISTINCT run_id, probabilities FROM answers)
JOIN published USING (run_id);
