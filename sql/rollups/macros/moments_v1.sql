-- One row per pair: all that its clustered variance needs, as sums that can be added up further.
-- A row of clusters stands for so many copies of a cluster of n differences, whose sum is difference.
CREATE MACRO moments_v1(clusters_table) AS TABLE
SELECT
    pair,
    sum(copies)::BIGINT AS clusters,
    sum(copies * c.n)::BIGINT AS n,
    sum(times(copies, difference)) AS total,
    sum(times(copies, difference) * difference) AS squares,
    sum(times(copies * c.n, difference)) AS products,
    sum(copies * c.n * c.n) AS sizes
FROM query_table(clusters_table) AS c
GROUP BY pair;
