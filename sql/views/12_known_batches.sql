-- The verified batches that the known runs had; without as_of, also those that wait for a run.
CREATE VIEW store.known_batches AS
SELECT batches.*, run_id, published_at
FROM store.batches
LEFT JOIN store.run_batches USING (batch_root)
WHERE getvariable('as_of') IS NULL OR run_id <= (SELECT max(run_id) FROM store.known_runs);
