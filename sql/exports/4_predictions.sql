-- One row per capsule and predictor, baselines included, as frozen that day.
SELECT
    getvariable('day') AS day, capsule_id, kind,
    unnest(getvariable('predictors')[run_id - getvariable('recent_run') + 1]) AS predictor,
    unnest(probabilities) AS probability,
    cutoff
FROM frozen
