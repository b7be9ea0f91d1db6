-- A prediction whose window never closes, so that only the limit on meetings would end it.
SELECT run_id, capsule_key, 'its window closes at ' || closes_at::VARCHAR AS detail
FROM reactions
JOIN runs USING (run_id)
WHERE CASE WHEN isfinite(closes_at) THEN opens_at IS NULL AND closes_at > plus_days(cutoff, 7) ELSE true END;
