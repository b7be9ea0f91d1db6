-- One row per predictor: its scores over all history up to that day.
--
--   day: The UTC date up to which the scores are counted.
--   known_at: That day's last cutoff.
SELECT this_day().day AS day, getvariable('as_of') AS known_at, *
FROM store.known_scoreboard
ORDER BY predictor
