-- Each predictor's Brier score by day in the set $1, beside the reference's. For an imported set that
-- is the base rate of all the questions that the predictor answered.
WITH days AS MATERIALIZED (SELECT predictor, day, n, brier, base_rate FROM scoreboard_by_day WHERE forecast_set = $1),
rates AS (SELECT predictor, avg(outcome) AS rate FROM forecast.imported_scores WHERE part = $1 GROUP BY predictor),
kind_base_rate AS (SELECT day, arg_max(brier, (n, predictor)) AS reference FROM days WHERE starts_with(predictor, 'kind-base-rate/') GROUP BY day)
SELECT predictor, day, n, brier, coalesce(rate * rate - 2 * rate * base_rate + base_rate, reference) AS reference
FROM days
LEFT JOIN rates USING (predictor)
LEFT JOIN kind_base_rate USING (day)
WHERE coalesce(rate, reference) IS NOT NULL
ORDER BY predictor, day
