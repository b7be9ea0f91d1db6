-- The digest of the predictions that the file $1 holds for the cutoff $2.
WITH capsules AS (
    SELECT capsule_id, string_agg(try((probability * 1e15)::BIGINT), ' ' ORDER BY predictor) AS probabilities
    FROM read_parquet($1, hive_partitioning = false)
    WHERE cutoff = $2
    GROUP BY capsule_id
),
lines AS (
    SELECT probabilities || ' ' || sha256(string_agg(capsule_id, '' ORDER BY capsule_id)) AS line
    FROM capsules
    GROUP BY probabilities
)
SELECT sha256(coalesce(string_agg(line, chr(10) ORDER BY line), ''))
FROM lines
