-- The odds of a probability below 1.
CREATE MACRO odds_v1(probability) AS probability / (1 - probability);
