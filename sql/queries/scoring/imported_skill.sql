-- Each predictor of the imported set $1 against the base rate of the questions that it answered.
WITH chosen AS NOT MATERIALIZED (FROM forecast.imported_scores WHERE part = $1),
pairs AS (
    SELECT predictor AS part, 'own' AS predictor_a, 'reference' AS predictor_b, probability AS probability_a, base_rate AS probability_b, outcome
    FROM chosen
    JOIN (SELECT predictor, sum(outcome)::BIGINT / count(*) AS base_rate FROM chosen GROUP BY predictor) USING (predictor)
)
SELECT * EXCLUDE (part) REPLACE (part AS predictor_a, 'the base rate' AS predictor_b)
FROM paired('pairs')
WHERE predictor_a = 'own'
