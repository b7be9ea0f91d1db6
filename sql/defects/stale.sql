-- No batch has been published for over three days.
SELECT 'the newest verified batch is of ' || rfc3339(max(published_at)) AS detail
FROM batches
WHERE status = 'verified' AND published_at <= getvariable('clock')
HAVING plus_days(max(published_at), 3) < getvariable('clock');
