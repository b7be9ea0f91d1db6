-- One row per run (the part), predictor by its number, warm flag, level and bin: the sums of all that was scored up to and in that run.
-- A level's sums are taken only in the runs that add to it, and are repeated for the runs up to the next of those.
WITH added AS (
    SELECT run_id, number AS predictor, is_warm, level, bin, sum(COLUMNS('^(n|s|certain_misses|.*_sum)$'))
    FROM (SELECT first_run() AS run_id, * FROM earlier_level_totals UNION ALL BY NAME FROM levels)
    JOIN predictor_numbers USING (predictor)
    GROUP BY run_id, number, is_warm, level, bin
),
running AS (
    SELECT
        range(run_id, lead(run_id, 1, last_run() + 1) OVER so_far) AS parts, predictor, is_warm, level, bin,
        (sum(COLUMNS('^(n|s|certain_misses)$')) OVER so_far)::BIGINT, sum(COLUMNS('_sum$')) OVER so_far
    FROM added
    WINDOW so_far AS (PARTITION BY predictor, is_warm, level, bin ORDER BY run_id ROWS UNBOUNDED PRECEDING)
)
SELECT unnest(parts)::INTEGER AS part, * EXCLUDE (parts)
FROM running;
