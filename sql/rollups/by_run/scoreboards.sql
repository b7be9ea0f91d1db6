-- One row per run and predictor with anything scored: the scoreboard once that run is over.
WITH so_far AS NOT MATERIALIZED (
    FROM running_levels
)
SELECT part AS run_id, * EXCLUDE (part)
FROM scoreboard('so_far');
