-- One row per signed index file.
--
--   as_of: The signed time of the index.
--   index_root: The signed Merkle root over the ids of all its batches.
--   schema: The index's schema version.
--   chain_seq: Its place in the chain; 0 for the first, and for a 0.2 index.
--   prev_index_sha256: The previous day's final index; null for the first.
--   supersedes_sha256: The index of the same day that this one re-issues; null if none.
--   gap_days: The days without an index just before it.
--   n_batches: The number of batches that it lists.
--   root_check: passed or failed; unchecked until all its batches are verified.
--   chain_check: passed or failed; unchecked until an index that it links to is held.
--   run_id: The first run that had the index; null while it waits.
CREATE VIEW indexes AS
WITH checks AS (
    SELECT
        index_sha256,
        bool_and(has_passed) FILTER (check_name = 'root') AS root_passed,
        bool_and(has_passed) FILTER (check_name <> 'root') AS chain_passed
    FROM store.index_checks
    GROUP BY index_sha256
)
SELECT
    index_sha256, as_of, index_root, schema, chain_seq, prev_index_sha256, supersedes_sha256, gap_days, n_batches, n_capsules,
    CASE root_passed WHEN true THEN 'passed' WHEN false THEN 'failed' ELSE 'unchecked' END AS root_check,
    CASE chain_passed WHEN true THEN 'passed' WHEN false THEN 'failed' ELSE 'unchecked' END AS chain_check,
    run_id
FROM store.known_indexes
LEFT JOIN checks USING (index_sha256);
