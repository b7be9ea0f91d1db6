-- One row per pair of predictors: the moments of their differences, with each subject as a cluster.
-- The seats say which predictor has which place in a roster's lists.
CREATE MACRO subject_moments_v1(sums_table, seats_table) AS TABLE
WITH subject_pairs AS MATERIALIZED (
    SELECT
        a.roster, a.seat AS seat_a, b.seat AS seat_b, a.predictor AS predictor_a, b.predictor AS predictor_b,
        dense_rank() OVER (ORDER BY a.predictor, b.predictor) AS pair
    FROM query_table(seats_table) AS a
    JOIN query_table(seats_table) AS b ON b.roster = a.roster AND a.predictor < b.predictor
),
subject_rosters AS MATERIALIZED (
    SELECT *, count(*) OVER (PARTITION BY subject_key) AS rosters FROM query_table(sums_table)
),
subject_differences AS NOT MATERIALIZED (
    SELECT subject_key, rosters, pair, n, brier_sums[seat_a] - brier_sums[seat_b] AS difference
    FROM subject_rosters
    JOIN subject_pairs USING (roster)
),
-- Grouping is the slow part, and only a subject scored under several rosters needs it.
subject_clusters AS (
    SELECT pair, 1 AS copies, n, difference FROM subject_differences WHERE rosters = 1
    UNION ALL
    SELECT pair, 1, sum(n)::BIGINT, sum(difference)::BIGINT FROM subject_differences WHERE rosters > 1 GROUP BY subject_key, pair
)
SELECT 'subject' AS clustering, * EXCLUDE (pair)
FROM moments('subject_clusters')
JOIN (SELECT DISTINCT pair, predictor_a, predictor_b FROM subject_pairs) USING (pair);
