-- One tally in the shape of store.levels for each row of forecasts, which stands for n alike:
-- part, predictor, level, probability, reference (the probability to measure skill against, or null), outcome, n.
CREATE MACRO levels_of_v1(forecasts_table) AS TABLE
SELECT
    part, predictor, level,
    bin_v1(probability) AS bin,
    n,
    n * outcome AS s,
    n * (probability = 1 - outcome)::INTEGER AS certain_misses,
    times_v1(n, exact_v1(probability)) AS probability_sum,
    times_v1(n, exact_v1(brier_v1(probability, outcome))) AS brier_sum,
    times_v1(n, CASE WHEN probability = 1 - outcome THEN 0 ELSE exact_v1(log_loss_v1(probability, outcome)) END) AS log_loss_sum,
    times_v1(n, exact_v1(brier_v1(reference, outcome))) AS reference_sum
FROM query_table(forecasts_table);
