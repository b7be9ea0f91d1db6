-- One row per predictor: its scores, from the committed predictions and the outcomes alone.
WITH scored AS (
    SELECT capsule_id, outcome FROM files.outcomes WHERE status = 'scored'
),
forecasts AS (
    SELECT
        unnest(CASE WHEN prediction.predictor = reaction.predictor THEN [prediction.predictor, 'published'] ELSE [prediction.predictor] END) AS predictor,
        prediction.probability,
        outcome
    FROM files.predictions AS prediction
    JOIN (SELECT capsule_id, predictor, outcome FROM files.reactions JOIN scored USING (capsule_id)) AS reaction USING (capsule_id)
)
SELECT predictor, count(*) AS n, favg(brier_v1(probability, outcome)) AS brier, avg(try(log_loss_v1(probability, outcome))) AS log_loss
FROM forecasts
GROUP BY predictor
ORDER BY predictor
