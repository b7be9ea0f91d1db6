-- The odds of a probability. They stay finite, since a rate of millions of like outcomes can round to 1.
CREATE MACRO odds_v1(probability) AS probability / greatest(1 - probability, 1e-15);
