-- One row per subject and roster: the sums of its n Brier scores, in units of 1e-12, listed by seat.
-- The earlier sums, in the same shape, are added in.
CREATE MACRO subject_sums_v2(scored_table, answers_table, earlier_table) AS TABLE
WITH sum_seats AS (
    SELECT subject_key, roster, seat, count(*) AS n, sum(coarse(brier(probability, outcome)))::BIGINT AS total
    FROM query_table(scored_table)
    JOIN query_table(answers_table) USING (prediction_key)
    GROUP BY subject_key, roster, seat
),
sum_lists AS (
    SELECT subject_key, roster, any_value(n) AS n, list_select(list(total), list_grade_up(list(seat))) AS brier_sums
    FROM sum_seats
    GROUP BY subject_key, roster
)
SELECT
    subject_key, roster, coalesce(added.n, 0) + coalesce(earlier.n, 0) AS n,
    CASE
        WHEN added.n IS NULL OR earlier.n IS NULL THEN coalesce(added.brier_sums, earlier.brier_sums)
        ELSE [pair[1] + pair[2] FOR pair IN list_zip(added.brier_sums, earlier.brier_sums)]
    END AS brier_sums
FROM sum_lists AS added
FULL JOIN query_table(earlier_table) AS earlier USING (subject_key, roster);
