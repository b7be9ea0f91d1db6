SELECT
    run_id, batch_key,
    control, CASE control WHEN 'integrity_control' THEN integrity_control ELSE negative_control END AS result,
    count(*) AS n
FROM reactions
JOIN store.batches USING (batch_root)
CROSS JOIN (VALUES ('integrity_control'), ('negative_control')) AS both_controls (control)
GROUP BY ALL;
