-- All pairs of the imported set $1.
WITH chosen AS MATERIALIZED (SELECT 0 AS part, predictor, question_id, probability, outcome FROM forecast.imported_scores WHERE imported_scores.part = $1)
SELECT * EXCLUDE (part) FROM question_comparisons('chosen')
ORDER BY predictor_a, predictor_b
