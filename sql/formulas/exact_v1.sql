-- A value in whole units of 1e-15. Integers add up to the same total in any order; doubles do not.
CREATE MACRO exact_v1(value) AS (value * 1e15)::BIGINT;
