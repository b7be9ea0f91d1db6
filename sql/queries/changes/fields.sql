-- The fields that differ between the capsules at each place of the lists of ids $1 and $2. Digests of sources, which seldom say why, come last.
WITH pairs AS (
    SELECT unnest(range(len($1::VARCHAR[]))) AS place, unnest($1::VARCHAR[]) AS old_id, unnest($2::VARCHAR[]) AS new_id
),
wanted AS (
    SELECT unnest([old_id, new_id]) AS capsule_id FROM pairs
),
-- The keys are found first, so that only the bodies near them are read.
keys AS MATERIALIZED (
    SELECT capsule_key
    FROM store.capsules
    SEMI JOIN (SELECT ('0x' || left(capsule_id, 8))::UINTEGER AS id_prefix FROM wanted) USING (id_prefix)
),
bodies AS MATERIALIZED (
    SELECT DISTINCT ON (capsule_id) capsule_id, body FROM store.capsules SEMI JOIN keys USING (capsule_key)
)
SELECT place, path, old_value, new_value
FROM pairs
JOIN bodies AS earlier ON earlier.capsule_id = old_id
JOIN bodies AS later ON later.capsule_id = new_id,
store.body_diff(earlier.body, later.body)
WHERE path NOT IN ('$.capsule_id', '$.nonce', '$.observed_at', '$.measurement_state')
ORDER BY place, starts_with(path, '$.sources.'), path
