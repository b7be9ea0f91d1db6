-- One row per predictor, warm flag, level and bin: the sums of all that was scored.
SELECT * EXCLUDE (part)
FROM running_levels
WHERE part = (SELECT max(run_id) FROM runs);
