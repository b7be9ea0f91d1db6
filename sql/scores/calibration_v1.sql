-- One row per part, predictor, method and point of the reliability diagram, from tallies in the shape of rollup.levels.
CREATE MACRO calibration_v1(tallies_table) AS TABLE
WITH diagram_tallies AS MATERIALIZED (
    SELECT part, predictor, level, bin, n, s, probability_sum FROM query_table(tallies_table)
),
diagram_points AS MATERIALIZED (
    FROM cumulative('diagram_tallies')
),
diagram_blocks AS (
    SELECT part, predictor, first_x, row_number() OVER (PARTITION BY part, predictor ORDER BY first_x) - 1 AS point
    FROM isotonic('diagram_points')
),
diagram_members AS (
    SELECT part, predictor, 'binned' AS method, bin AS point, bin / 10 AS low, (bin + 1) / 10 AS high, n, s, probability_sum
    FROM diagram_tallies
    UNION ALL
    SELECT part, predictor, 'isotonic', point, level, level, n, s, probability_sum
    FROM diagram_tallies
    JOIN (
        SELECT p.part, p.predictor, level, point
        FROM diagram_points AS p
        ASOF JOIN diagram_blocks AS b ON b.part = p.part AND b.predictor = p.predictor AND p.x > b.first_x
    ) USING (part, predictor, level)
)
SELECT
    part, predictor, method, point::INTEGER AS point,
    min(low) AS probability_low,
    max(high) AS probability_high,
    sum(n)::BIGINT AS n,
    exact_mean(sum(probability_sum), sum(n)) AS mean_probability,
    sum(s)::BIGINT / sum(n)::BIGINT AS observed_rate
FROM diagram_members
GROUP BY part, predictor, method, point;
