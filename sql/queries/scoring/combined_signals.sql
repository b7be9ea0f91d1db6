-- The forecast that the adopted signals give, against the base: on the evaluation part if there is a split, $3.
WITH pairs AS (
    SELECT 0 AS part, 'combined' AS predictor_a, 'base' AS predictor_b, probability AS probability_a, base_probability AS probability_b, outcome
    FROM signal_forecasts%s
    WHERE outcome IS NOT NULL AND (phase = 'evaluation' OR $3 = '')
)
SELECT * EXCLUDE (part) FROM paired('pairs') WHERE predictor_a = 'combined'
