-- The indexes that the known runs had; without as_of, also those that wait for a run.
CREATE VIEW store.known_indexes AS
SELECT indexes.*, run_id
FROM store.indexes
LEFT JOIN store.run_indexes USING (index_sha256)
WHERE getvariable('as_of') IS NULL OR run_id <= (SELECT max(run_id) FROM store.known_runs);
