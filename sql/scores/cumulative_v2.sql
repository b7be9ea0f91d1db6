-- One row per part, predictor and level of probability: its n forecasts, of which s came true,
-- and the running totals x of n and y of s in rising order of level. Counts are exact as doubles, and add up faster so.
--
--   is_corner: the share that came true rises at the next level, or this is the last.
CREATE MACRO cumulative_v2(tallies_table) AS TABLE
SELECT
    *,
    (sum(n::DOUBLE) OVER rising)::BIGINT AS x,
    (sum(s::DOUBLE) OVER rising)::BIGINT AS y,
    coalesce(s * lead(n) OVER rising < lead(s) OVER rising * n, true) AS is_corner
FROM (
    SELECT part, predictor, level, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s
    FROM query_table(tallies_table)
    GROUP BY part, predictor, level
)
WINDOW rising AS (PARTITION BY part, predictor ORDER BY level ROWS UNBOUNDED PRECEDING);
