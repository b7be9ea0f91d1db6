-- How many rows each side of the comparison has, given the stored side's query, and how many differ.
SELECT
    stored,
    stored + coalesce(sum(n_replayed - n_stored), 0)::BIGINT AS replayed,
    greatest(count(*) FILTER (n_stored > n_replayed), count(*) FILTER (n_stored < n_replayed)) AS differing
FROM (SELECT count(*) AS stored FROM (%s))
LEFT JOIN compared ON true
GROUP BY stored
