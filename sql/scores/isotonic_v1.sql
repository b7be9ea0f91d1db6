-- One row per part, predictor and block of the isotonic fit, from the running totals of its levels.
--
-- The fit is the slope of the lower convex hull of the points (x, y). Quickhull finds it in integers:
-- split each segment at the point farthest below it, until none is below.
--
--   fit: the share of the block's n forecasts that came true.
--   first_x: the forecasts before the block.
CREATE MACRO isotonic_v1(cumulative_table) AS TABLE
WITH RECURSIVE hull_segments(part, predictor, a, b, below) AS (
    SELECT part, predictor, {'x': 0::BIGINT, 'y': 0::BIGINT}, {'x': max(x), 'y': max(y)}, list({'x': x, 'y': y})
    FROM query_table(cumulative_table)
    WHERE is_corner
    GROUP BY part, predictor
    UNION ALL
    SELECT part, predictor, a, b, list_filter(below, lambda p: (p.x - a.x) * (b.y - a.y) > (p.y - a.y) * (b.x - a.x))
    FROM (
        SELECT part, predictor, below, unnest([a, farthest]) AS a, unnest([farthest, b]) AS b
        FROM (
            SELECT *, below[list_position(depths, list_max(depths))] AS farthest
            FROM (
                SELECT *, list_transform(below, lambda p: (p.x - a.x) * (b.y - a.y) - (p.y - a.y) * (b.x - a.x)) AS depths
                FROM hull_segments
                WHERE len(below) > 0
            )
        )
    )
)
-- Ties for the farthest can split a straight stretch anywhere, so equal slopes are joined again.
SELECT part, predictor, (b.y - a.y) / (b.x - a.x) AS fit, min(a.x) AS first_x, sum(b.x - a.x)::BIGINT AS n
FROM hull_segments
WHERE len(below) = 0 AND b.x > a.x
GROUP BY ALL;
