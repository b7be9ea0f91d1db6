-- One row per day, pair of predictors and clustering: the moments of their differences, with the
-- day as one cluster, and with each of its subjects as a cluster.
CREATE MACRO day_moments_of_v1(scored_table, answers_table) AS TABLE
-- Most subjects of a day have the same few forecasts and outcomes, so each such pattern is scored once.
WITH day_patterns AS (
    SELECT row_number() OVER () AS pattern, day, cases, count(*) AS copies
    FROM (SELECT day, list(2 * prediction_key + outcome) AS cases FROM query_table(scored_table) GROUP BY day, subject_key)
    GROUP BY day, cases
),
day_sums AS MATERIALIZED (
    SELECT pattern, day, copies, roster, predictor, count(*) AS n, sum(coarse(brier(probability, the_case % 2)))::BIGINT AS brier_sum
    FROM (SELECT pattern, day, copies, unnest(cases) AS the_case FROM day_patterns)
    JOIN query_table(answers_table) ON prediction_key = the_case // 2
    GROUP BY ALL
),
day_differences AS NOT MATERIALIZED (
    SELECT a.pattern, {'day': a.day, 'a': a.predictor, 'b': b.predictor} AS pair, a.copies, a.n, a.brier_sum - b.brier_sum AS difference
    FROM day_sums AS a
    JOIN day_sums AS b ON b.pattern = a.pattern AND b.roster = a.roster AND a.predictor < b.predictor
),
-- Grouping is the slow part, and only a pattern scored under several rosters needs it.
day_mixed AS MATERIALIZED (
    SELECT pattern FROM day_sums GROUP BY pattern HAVING min(roster) < max(roster)
),
day_cells AS (
    SELECT pair, copies, n, difference FROM day_differences ANTI JOIN day_mixed USING (pattern)
    UNION ALL
    SELECT pair, copies, sum(n)::BIGINT, sum(difference)::BIGINT FROM day_differences SEMI JOIN day_mixed USING (pattern) GROUP BY pattern, pair, copies
)
SELECT
    pair.day AS day, pair.a AS predictor_a, pair.b AS predictor_b, n, total,
    unnest(['both', 'day']) AS clustering,
    unnest([m.clusters, 1]) AS clusters,
    unnest([m.squares, total * total]) AS squares,
    unnest([m.products, n * total]) AS products,
    unnest([m.sizes, n * n]) AS sizes
FROM moments('day_cells') AS m;
