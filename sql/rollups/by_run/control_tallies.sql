-- One row per run, batch, control and result: how many capsules had it.
WITH results AS (
    SELECT run_id, batch_key, integrity_control, negative_control, count(*) AS n
    FROM controls
    JOIN capsules USING (capsule_key)
    GROUP BY ALL
)
SELECT run_id, batch_key, control, result, sum(n)::BIGINT AS n
FROM (UNPIVOT results ON integrity_control, negative_control INTO NAME control VALUE result)
GROUP BY ALL;
