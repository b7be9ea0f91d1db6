-- The first ten rows that differ in the table ?, each with its run and capsule if it has them.
WITH shown AS (
    SELECT to_json(compared) AS fields, n_stored > n_replayed AS is_stored FROM compared ORDER BY compared LIMIT 10
)
SELECT
    ? AS "table", (fields ->> 'run_id')::INTEGER AS run_id, capsule_id,
    CASE WHEN is_stored THEN 'stored' ELSE 'replayed' END AS side,
    json_merge_patch(fields, '{"n_stored": null, "n_replayed": null, "run_id": null, "capsule_key": null}')::VARCHAR AS "row"
FROM shown
LEFT JOIN almanac.store.capsules ON capsule_key = (fields ->> 'capsule_key')::BIGINT
ORDER BY run_id, capsule_id, side DESC, "row"
