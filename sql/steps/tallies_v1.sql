-- One row per run, predictor, kind and hindcast flag: the sums of what it scored, in exact units.
WITH runs AS (
    SELECT run_id, predictors FROM store.runs WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT run_id, predictors FROM span
),
predictions AS (
    SELECT * FROM store.predictions WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL BY NAME
    SELECT * FROM predictions_v1
),
-- Many predictions are alike, so each distinct one is scored once.
alike AS (
    SELECT run_id, prediction_key, kind, is_hindcast, outcome, count(*) AS n
    FROM scored_v1
    GROUP BY ALL
),
forecasts AS (
    SELECT
        alike.run_id, kind, is_hindcast, outcome, n,
        unnest(list_append(predictors, 'published')) AS predictor,
        unnest(list_append(probabilities, probability)) AS probability
    FROM alike
    JOIN predictions USING (prediction_key)
    JOIN runs ON runs.run_id = predictions.run_id
),
losses AS (
    SELECT *, brier_v1(probability, outcome) AS brier, log_loss_v1(probability, outcome) AS log_loss
    FROM forecasts
)
SELECT
    run_id, predictor, kind, is_hindcast,
    sum(n)::BIGINT AS n,
    sum(n * outcome)::BIGINT AS n_unchanged,
    sum(n::HUGEINT * exact_v1(brier)) AS brier_sum,
    sum(n::HUGEINT * CASE WHEN isfinite(log_loss) THEN exact_v1(log_loss) ELSE 0 END) AS log_loss_sum,
    sum(n * isinf(log_loss)::INTEGER)::BIGINT AS certain_misses
FROM losses
GROUP BY run_id, predictor, kind, is_hindcast;
