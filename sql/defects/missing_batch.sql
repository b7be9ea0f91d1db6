-- A batch that is listed or was offered, and is not verified.
SELECT batch_root || ' is ' || status AS detail
FROM batches
WHERE status <> 'verified';
