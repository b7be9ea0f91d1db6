-- One row per subject and roster: the sums of its n Brier scores, in units of 1e-12, listed by seat.
-- The earlier sums, in the same shape, are added in.
CREATE MACRO subject_sums_v1(scored_table, answers_table, earlier_table) AS TABLE
WITH sum_cases AS (
    SELECT prediction_key, outcome, roster, 1::BIGINT AS n, list(coarse(brier(probability, outcome)) ORDER BY seat) AS brier_sums
    FROM query_table(answers_table), (VALUES (0::TINYINT), (1::TINYINT)) AS possible(outcome)
    GROUP BY prediction_key, outcome, roster
),
sum_terms AS (
    SELECT subject_key, roster, sum(n)::BIGINT AS n, count(*) AS lists, flatten(list(brier_sums)) AS terms
    FROM (
        SELECT subject_key, roster, n, brier_sums FROM query_table(scored_table) JOIN sum_cases USING (prediction_key, outcome)
        UNION ALL
        SELECT subject_key, roster, n, brier_sums FROM query_table(earlier_table)
    )
    GROUP BY subject_key, roster
)
SELECT
    subject_key, roster, n,
    CASE
        WHEN lists = 1 THEN terms
        ELSE [list_sum(list_slice(terms, seat, len(terms), len(terms) // lists))::BIGINT FOR seat IN generate_series(1, len(terms) // lists)]
    END AS brier_sums
FROM sum_terms;
