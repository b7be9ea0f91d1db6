-- A value in whole units of 1e-12, for sums that will be squared: finer units would overflow.
CREATE MACRO coarse_v1(value) AS (value * 1e12)::BIGINT;
