-- The probability that a stand-in gives, or null where none applies.
CREATE MACRO stand_in_v1(s, n) AS shrink_v1(s, n, 0.5, 2);
