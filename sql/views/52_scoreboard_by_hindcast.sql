-- One row per predictor for its live predictions, and one for its hindcasts.
CREATE VIEW scoreboard_by_hindcast AS
WITH known AS NOT MATERIALIZED (SELECT is_hindcast AS part, * FROM store.known_levels)
SELECT 'capsules' AS forecast_set, part AS is_hindcast, * EXCLUDE (part)
FROM warm_scoreboard('known');
