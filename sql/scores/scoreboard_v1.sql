-- One row per part and predictor: every score, from tallies in the shape of rollup.levels.
--
-- A part is whatever is scored apart, such as a set, a kind or a day. Only integers are ever
-- summed, so the result does not depend on the order of the rows.
CREATE MACRO scoreboard_v1(tallies_table) AS TABLE
WITH board_bins AS MATERIALIZED (
    SELECT
        part, predictor, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, sum(certain_misses)::BIGINT AS certain_misses,
        sum(probability_sum) AS probability_sum, sum(brier_sum) AS brier_sum, sum(log_loss_sum) AS log_loss_sum, sum(reference_sum) AS reference_sum
    FROM query_table(tallies_table)
    GROUP BY part, predictor, bin
),
board_totals AS (
    SELECT
        part, predictor, sum(n)::BIGINT AS total_n, sum(s)::BIGINT AS total_s, sum(certain_misses)::BIGINT AS misses,
        exact_mean(sum(brier_sum), total_n) AS brier,
        exact_mean(sum(log_loss_sum), total_n) AS finite_log_loss,
        exact_mean(sum(reference_sum), total_n) AS reference_brier,
        exact_mean(sum(n::HUGEINT * exact(brier(probability_sum::DOUBLE / n / 1e15, s / n))), total_n) AS binned_reliability,
        exact_mean(sum(n::HUGEINT * exact(s / n * (1 - s / n))), total_n) AS binned_brier
    FROM board_bins
    GROUP BY part, predictor
),
board_points AS MATERIALIZED (
    SELECT part, predictor, n, s, x, y, is_corner FROM cumulative(tallies_table)
),
-- Twice the pairs of a true and a false forecast that are in the right order, plus those that tie.
board_ranks AS (
    SELECT part, predictor, sum(s * (2 * (x - y) - (n - s))) AS concordance FROM board_points GROUP BY part, predictor
),
board_fits AS (
    SELECT part, predictor, exact_mean(sum(n::HUGEINT * exact(fit * (1 - fit))), sum(n)) AS fitted_brier
    FROM isotonic('board_points')
    GROUP BY part, predictor
)
SELECT
    part, predictor, total_n AS n, base_rate, brier,
    CASE WHEN misses > 0 THEN 'infinity'::DOUBLE ELSE finite_log_loss END AS log_loss,
    misses AS certain_misses,
    brier - fitted_brier AS reliability,
    uncertainty - fitted_brier AS resolution,
    uncertainty,
    binned_reliability,
    uncertainty - binned_brier AS binned_resolution,
    brier - binned_reliability - binned_brier AS binned_remainder,
    concordance::DOUBLE / nullif(2 * total_s * (total_n - total_s), 0) AS auc,
    1 - brier / nullif(coalesce(reference_brier, uncertainty), 0) AS skill
FROM (
    -- Rounded as the fit is, so that a fit of one block has a resolution of exactly 0.
    SELECT *, total_s / total_n AS base_rate, exact_mean(total_n::HUGEINT * exact(base_rate * (1 - base_rate)), total_n) AS uncertainty
    FROM board_totals
)
JOIN board_ranks USING (part, predictor)
JOIN board_fits USING (part, predictor);
