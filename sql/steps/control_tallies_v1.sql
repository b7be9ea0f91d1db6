-- One row per run, kind, control and result: how many capsules had it.
WITH results AS (
    SELECT run_id, kind, integrity_control, negative_control, count(*) AS n
    FROM span_controls
    JOIN (SELECT capsule_key, kind FROM arrivals_v1) USING (capsule_key)
    GROUP BY ALL
)
SELECT run_id, kind, control, result, sum(n)::BIGINT AS n
FROM (UNPIVOT results ON integrity_control, negative_control INTO NAME control VALUE result)
GROUP BY ALL;
