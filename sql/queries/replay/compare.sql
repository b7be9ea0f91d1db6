-- The rows that two queries, the stored and the replayed, do not have equally often.
CREATE OR REPLACE TEMP TABLE compared AS
WITH sides AS (SELECT *, 1 AS in_stored FROM (%s) UNION ALL BY NAME SELECT *, 0 AS in_stored FROM (%s))
SELECT * EXCLUDE (in_stored), sum(in_stored) AS n_stored, count(*) - n_stored AS n_replayed
FROM sides
GROUP BY ALL
HAVING n_stored <> n_replayed
