-- Each predictor of the imported set $1: its scores, from the query given, and how it compares with the base rate of the questions that it answered.
WITH answered AS NOT MATERIALIZED (FROM forecast.imported_scores WHERE part = $1),
pairs AS (
    SELECT predictor AS part, 'own' AS predictor_a, 'reference' AS predictor_b, probability AS probability_a, base_rate AS probability_b, outcome
    FROM answered
    JOIN (SELECT predictor, sum(outcome)::BIGINT / count(*) AS base_rate FROM answered GROUP BY predictor) USING (predictor)
),
against_reference AS (
    SELECT * EXCLUDE (part) REPLACE (part AS predictor_a, 'the base rate' AS predictor_b) FROM paired('pairs') WHERE predictor_a = 'own'
)
SELECT scores.* EXCLUDE (part), shows_skill(verdict, brier, uncertainty) AS shows_skill, against_reference
FROM (%s) AS scores
JOIN against_reference ON predictor_a = predictor
