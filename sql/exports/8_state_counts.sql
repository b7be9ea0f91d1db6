-- One row per batch and state in that day's indexes: the signed counts, which exist for missing batches too.
--
--   day: The UTC date of the first run that had the index.
--   cutoff: That run's cutoff.
--   is_new: Whether no earlier index known to that run lists the batch. Filter on it to count each batch once.
WITH listed AS (
    SELECT run_id, index_sha256, as_of, batch_root, kind
    FROM store.listings
    JOIN store.indexes USING (index_sha256)
    JOIN store.run_indexes USING (index_sha256)
)
SELECT
    getvariable('day') AS day, cutoff, index_sha256, as_of AS index_as_of, batch_root, kind,
    NOT EXISTS (
        FROM listed AS earlier
        WHERE earlier.batch_root = listed.batch_root AND earlier.as_of < listed.as_of AND earlier.run_id <= listed.run_id
    ) AS is_new,
    state, n
FROM listed
JOIN store.listed_states USING (index_sha256, batch_root)
JOIN store.runs USING (run_id)
WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
ORDER BY index_as_of, index_sha256, batch_root, state
