WITH so_far AS (
    SELECT runs.run_id AS part, plain_levels.* FROM runs JOIN plain_levels ON plain_levels.run_id <= runs.run_id
)
SELECT part AS run_id, * EXCLUDE (part)
FROM scoreboard_v1('so_far');
