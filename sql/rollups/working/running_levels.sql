-- One row per day (the part), predictor by its number, warm flag, level and bin: the sums of all that was scored up to the day's end.
-- A level's sums are taken only on the days that add to it, and are repeated for the days up to the next of those.
WITH added AS (
    SELECT part, number AS predictor, is_warm, level, bin, sum(COLUMNS('^(n|s|certain_misses|.*_sum)$'))
    FROM (
        SELECT 1 AS part, * FROM earlier_level_totals
        UNION ALL BY NAME
        FROM levels JOIN (SELECT runs.run_id, part FROM runs JOIN day_ends ON day = utc_date(cutoff)) USING (run_id)
    )
    JOIN predictor_numbers USING (predictor)
    GROUP BY part, number, is_warm, level, bin
),
running AS (
    SELECT
        range(part, coalesce(lead(part) OVER so_far, (SELECT max(part) + 1 FROM day_ends))) AS parts, predictor, is_warm, level, bin,
        (sum(COLUMNS('^(n|s|certain_misses)$')::DOUBLE) OVER so_far)::BIGINT, sum(COLUMNS('_sum$')) OVER so_far
    FROM added
    WINDOW so_far AS (PARTITION BY predictor, is_warm, level, bin ORDER BY part ROWS UNBOUNDED PRECEDING)
)
SELECT unnest(parts)::INTEGER AS part, * EXCLUDE (parts)
FROM running;
