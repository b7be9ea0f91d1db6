-- One row per capsule and predictor, baselines included, as frozen that day.
SELECT this_day().day AS day, *
FROM predictions
