-- A group's share of unchanged outcomes, s of n, pulled towards a prior that weighs as much as `weight` outcomes.
CREATE MACRO shrink_v1(s, n, prior, weight) AS (s + weight * prior::DOUBLE) / (n + weight);
