-- Comparisons over independent questions, from one row per question and pair:
-- part, predictor_a, predictor_b, probability_a, probability_b, outcome.
CREATE MACRO paired_v1(pairs_table) AS TABLE
WITH paired_moments AS (
    SELECT
        part, predictor_a, predictor_b, 'subject' AS clustering, count(*) AS n, count(*) AS clusters, count(*) AS sizes,
        sum(difference) AS total, sum(difference) AS products, sum(difference::HUGEINT * difference) AS squares
    FROM (
        SELECT *, coarse(brier(probability_a, outcome)) - coarse(brier(probability_b, outcome)) AS difference
        FROM query_table(pairs_table)
    )
    GROUP BY part, predictor_a, predictor_b
)
FROM comparisons('paired_moments');
