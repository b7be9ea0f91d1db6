-- One row per day, pair of predictors and clustering: the moments of their differences on warm predictions.
-- A day can have several runs, so the days that these runs touch are derived again.
WITH cases AS (FROM rescored WHERE is_warm),
given AS (SELECT * REPLACE (number AS predictor) FROM scored_answers JOIN predictor_numbers USING (predictor))
SELECT numbered.* REPLACE (a.predictor AS predictor_a, b.predictor AS predictor_b)
FROM day_moments_of('cases', 'given') AS numbered
JOIN predictor_numbers AS a ON a.number = predictor_a
JOIN predictor_numbers AS b ON b.number = predictor_b;
