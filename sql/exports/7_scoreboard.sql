-- One row per predictor: its scores over all history up to that day.
--
--   day: The UTC date up to which the scores are counted.
--   known_at: That day's last cutoff.
SELECT getvariable('day') AS day, getvariable('last_cutoff') AS known_at, 'capsules' AS forecast_set, * EXCLUDE (run_id)
FROM store.scoreboards
WHERE run_id = getvariable('last_run')
ORDER BY predictor
