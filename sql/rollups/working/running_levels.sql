-- One row per run (the part), predictor, warm flag, level and bin: the sums of all that was scored up to and in that run.
WITH so_far AS (
    SELECT run_id AS part, earlier.* FROM runs CROSS JOIN earlier_level_totals AS earlier
    UNION ALL BY NAME
    SELECT runs.run_id AS part, added.* FROM runs JOIN levels AS added ON added.run_id <= runs.run_id
)
SELECT part, predictor, is_warm, level, bin, sum(COLUMNS('^(n|s|certain_misses)$'))::BIGINT, sum(COLUMNS('_sum$'))
FROM so_far
GROUP BY part, predictor, is_warm, level, bin;
