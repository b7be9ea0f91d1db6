-- One row per kind of capsule and predictor: its scores on that kind.
CREATE VIEW scoreboard_by_kind AS
WITH known AS NOT MATERIALIZED (
    SELECT kind AS part, levels.* FROM rollup.levels JOIN store.known_runs USING (run_id)
)
SELECT 'capsules' AS forecast_set, part AS kind, * EXCLUDE (part)
FROM warm_scoreboard('known');
