-- One row per part and predictor of capsules: the scoreboard, with its skill taken over the tallies that have is_warm.
CREATE MACRO warm_scoreboard_v1(tallies_table) AS TABLE
WITH warm_totals AS (
    SELECT
        part, predictor, sum(n)::BIGINT AS warm_n, sum(s)::BIGINT / warm_n AS warm_rate,
        exact_mean(sum(brier_sum), warm_n) AS warm_brier,
        exact_mean(sum(reference_sum), warm_n) AS warm_reference
    FROM query_table(tallies_table)
    WHERE is_warm
    GROUP BY part, predictor
)
SELECT
    board.* REPLACE (1 - warm_brier / nullif(warm_reference, 0) AS skill),
    coalesce(warm_n, 0) AS n_warm,
    warm_brier,
    warm_rate * (1 - warm_rate) AS warm_uncertainty
FROM scoreboard(tallies_table) AS board
LEFT JOIN warm_totals USING (part, predictor);
