-- The mean of n values whose exact units were added up; null for none.
CREATE MACRO exact_mean_v1(total, n) AS total::DOUBLE / nullif(n, 0) / 1e15;
