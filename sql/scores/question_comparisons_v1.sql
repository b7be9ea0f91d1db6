-- Comparisons of all pairs, from one row per part, question and predictor.
CREATE MACRO question_comparisons_v1(forecasts_table) AS TABLE
WITH question_pairs AS (
    SELECT a.part, a.predictor AS predictor_a, b.predictor AS predictor_b, a.probability AS probability_a, b.probability AS probability_b, a.outcome
    FROM query_table(forecasts_table) AS a
    JOIN query_table(forecasts_table) AS b ON b.part = a.part AND b.question_id = a.question_id AND a.predictor < b.predictor
)
FROM paired('question_pairs');
