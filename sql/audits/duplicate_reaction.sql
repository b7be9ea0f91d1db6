-- A capsule id with two reactions, or a prediction that was resolved twice.
WITH copied AS (
    SELECT run_id, capsule_key, row_number() OVER (PARTITION BY capsule_id ORDER BY run_id, capsule_key) AS nth
    FROM copies
    JOIN almanac.store.reactions USING (capsule_key)
)
SELECT run_id, capsule_key, 'its id has a reaction from another batch too' AS detail
FROM copied
SEMI JOIN runs USING (run_id)
WHERE nth > 1
UNION ALL
SELECT max(run_id), capsule_key, 'it has ' || count(*) || ' reactions' FROM reactions GROUP BY capsule_key HAVING count(*) > 1
UNION ALL
SELECT max(run_id), capsule_key, 'it was resolved ' || count(*) || ' times'
FROM almanac.store.outcomes AS resolution
SEMI JOIN outcomes USING (capsule_key)
WHERE run_id <= last_run()
GROUP BY capsule_key
HAVING count(*) > 1;
