-- One row per capsule and predictor scored that day, with the published series as one more predictor.
--
--   day: The UTC date of scored_at.
WITH forecasts AS (
    SELECT
        capsule_id, kind, cutoff, scored_at, outcome,
        unnest(list_append(getvariable('predictors')[run_id - getvariable('recent_run') + 1], 'published')) AS predictor,
        unnest(list_append(probabilities, probability)) AS probability
    FROM changed
    WHERE status = 'scored'
)
SELECT
    getvariable('day') AS day, capsule_id, kind, predictor, probability, outcome,
    brier_v1(probability, outcome) AS brier,
    log_loss_v1(probability, outcome) AS log_loss,
    cutoff, scored_at
FROM forecasts
