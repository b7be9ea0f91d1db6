-- One row per predictor of the capsule with key $1, scored against the outcome $2, which may be null.
SELECT *, brier(probability, $2::TINYINT) AS brier, log_loss(probability, $2::TINYINT) AS log_loss
FROM (
    SELECT unnest(predictors) AS predictor, unnest(probabilities) AS probability
    FROM store.reactions
    JOIN store.runs USING (run_id)
    JOIN store.predictions USING (prediction_key)
    WHERE capsule_key = $1
)
ORDER BY predictor
