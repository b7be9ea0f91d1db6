-- The rows of each of a list of day files. The hash is there so that every value must be decoded.
SELECT count(*) AS rows, max(hash(*COLUMNS(*))) AS any_value
FROM read_parquet([%s], hive_partitioning = false)
GROUP BY day
ORDER BY day
