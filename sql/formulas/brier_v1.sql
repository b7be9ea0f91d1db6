-- The Brier score of one forecast.
CREATE MACRO brier_v1(probability, outcome) AS (probability - outcome) * (probability - outcome);
