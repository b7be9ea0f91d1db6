-- One tally in the shape of rollup.levels for each row of forecasts, which stands for n alike:
-- part, predictor, level, probability, reference (the probability to measure skill against, or null), outcome, n.
CREATE MACRO levels_of_v1(forecasts_table) AS TABLE
SELECT
    part, predictor, level,
    bin(probability) AS bin,
    n,
    n * outcome AS s,
    n * (probability = 1 - outcome)::INTEGER AS certain_misses,
    times(n, exact(probability)) AS probability_sum,
    times(n, exact(brier(probability, outcome))) AS brier_sum,
    times(n, CASE WHEN probability = 1 - outcome THEN 0 ELSE exact(log_loss(probability, outcome)) END) AS log_loss_sum,
    times(n, exact(brier(reference, outcome))) AS reference_sum
FROM query_table(forecasts_table);
