-- One row per part and ordered pair of predictors: the mean difference of their Brier scores and its
-- 95% interval, from the moments of each unordered pair under the clusterings subject, day and both.
-- Where questions are taken as independent, each is a subject, and there is no other clustering.
CREATE MACRO comparisons_v1(moments_table) AS TABLE
WITH pair_moments AS (
    SELECT
        part, predictor_a, predictor_b, clustering, sum(clusters)::BIGINT AS clusters, sum(n)::BIGINT AS n,
        sum(total) AS total, sum(squares) AS squares, sum(products) AS products, sum(sizes) AS sizes
    FROM query_table(moments_table)
    GROUP BY ALL
),
-- The sum over clusters of (difference - n mean)^2. Taking out the mean's whole part in integers avoids cancellation.
pair_variances AS (
    SELECT
        *,
        (
            (squares - 2 * whole * products + whole * whole * sizes)::DOUBLE
            - 2 * fraction * (products - whole * sizes)::DOUBLE
            + fraction * fraction * sizes::DOUBLE
        ) * clusters / nullif(clusters - 1, 0) / n / n AS variance
    FROM (SELECT *, total // n AS whole, (total % n)::DOUBLE / n AS fraction FROM pair_moments)
),
pair_errors AS (
    SELECT
        part, predictor_a, predictor_b, max(n) AS n, max(total)::DOUBLE / max(n) / 1e12 AS mean,
        min(clusters) - 1 AS degrees,
        max(variance) FILTER (clustering = 'subject') AS by_subject,
        max(variance) FILTER (clustering = 'day') AS by_day,
        max(variance) FILTER (clustering = 'both') AS by_both
    FROM pair_variances
    GROUP BY part, predictor_a, predictor_b
),
pair_sides AS (
    SELECT
        part, n,
        unnest([e.predictor_a, e.predictor_b]) AS predictor_a,
        unnest([e.predictor_b, e.predictor_a]) AS predictor_b,
        unnest([mean, 0 - mean]) AS brier_difference,
        student_t(degrees) * sqrt(nullif(greatest(by_subject, by_day, by_subject + by_day - by_both, 0), 0)) / 1e12 AS margin
    FROM pair_errors AS e
)
SELECT
    part, predictor_a, predictor_b, n, brier_difference,
    brier_difference - margin AS ci_low,
    brier_difference + margin AS ci_high,
    CASE WHEN ci_high < 0 THEN 'better' WHEN ci_low > 0 THEN 'worse' ELSE 'undecided' END AS verdict
FROM pair_sides;
