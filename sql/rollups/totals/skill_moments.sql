-- One row per predictor and clustering: the moments of its differences from the reference, over all that is warm.
SELECT * EXCLUDE (part)
FROM running_moments
WHERE part = (SELECT max(run_id) FROM runs);
