-- One row per part, predictor, level and bin: the sum of its tallies.
CREATE MACRO pooled_levels_v1(tallies_table) AS TABLE
SELECT
    part, predictor, level, bin, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, sum(certain_misses)::BIGINT AS certain_misses,
    sum(probability_sum) AS probability_sum, sum(brier_sum) AS brier_sum, sum(log_loss_sum) AS log_loss_sum, sum(reference_sum) AS reference_sum
FROM query_table(tallies_table)
GROUP BY part, predictor, level, bin;
