-- One row per predictor, level and bin: the sums of all that was scored, so that no run reads all history.
SELECT * EXCLUDE (part)
FROM running_levels_v1
WHERE part = (SELECT max(run_id) FROM span);
