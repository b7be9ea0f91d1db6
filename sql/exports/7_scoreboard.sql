-- One row per predictor: its scores over all history up to that day.
--
--   day: The UTC date up to which the scores are counted.
--   known_at: That day's last cutoff.
SELECT day, known_at, 'capsules' AS forecast_set, board.* EXCLUDE (run_id)
FROM stretch_days
JOIN almanac.rollup.scoreboards AS board USING (run_id)
ORDER BY day, predictor
