-- One row per run (the part), predictor, level and bin: the sums of all that was scored up to and in that run.
WITH so_far AS (
    SELECT span.run_id AS part, carried.* FROM span, carried_level_totals AS carried
    UNION ALL BY NAME
    SELECT span.run_id AS part, added.* FROM span JOIN levels_v1 AS added ON added.run_id <= span.run_id
)
FROM pooled_levels_v1('so_far');
