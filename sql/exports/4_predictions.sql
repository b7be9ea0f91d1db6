-- One row per capsule and predictor, baselines included, as frozen that day.
SELECT utc_date(cutoff) AS day, *
FROM predictions
