-- One row per capsule and predictor scored that day, with the published series as one more predictor.
--
--   day: The UTC date of scored_at.
--
-- Whether a score is a hindcast depends on when its run was made, and so stays out.
SELECT utc_date(scored_at) AS day, * EXCLUDE (is_hindcast)
FROM scores
