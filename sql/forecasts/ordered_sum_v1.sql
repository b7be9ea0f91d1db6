-- The sum of a list of doubles from left to right. The engine's own list sums round differently from release to release.
CREATE MACRO ordered_sum_v1(terms) AS CASE WHEN len(terms) > 0 THEN list_reduce(terms, lambda total, term: total + term) END;
