-- One row per audit and run, from the bad rows of all audits: how many there are, and one of them.
WITH found AS (
    SELECT audit, run_id, count(*) AS n_rows, unnest(min({'detail': detail, 'capsule_key': capsule_key}))
    FROM (%s)
    GROUP BY audit, run_id
)
SELECT audit, run_id, n_rows, concat('capsule ' || capsule_id || ': ', detail) AS example
FROM found
LEFT JOIN (SELECT capsule_key, capsule_id FROM almanac.store.capsules SEMI JOIN found USING (capsule_key)) USING (capsule_key)
ORDER BY audit, run_id
