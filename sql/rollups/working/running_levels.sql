-- One row per run (the part), predictor, level and bin: the sums of all that was scored up to and in that run.
WITH so_far AS (
    SELECT run_id AS part, earlier.* FROM runs CROSS JOIN earlier_level_totals AS earlier
    UNION ALL BY NAME
    SELECT runs.run_id AS part, added.* FROM runs JOIN levels AS added ON added.run_id <= runs.run_id
)
FROM pooled_levels('so_far');
