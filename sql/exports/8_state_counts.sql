-- One row per batch and state in that day's indexes: the signed counts, which exist for missing batches too. Those from a source that is not public stay out.
--
--   day: The UTC date of the first run that had the index.
--   cutoff: That run's cutoff.
--   is_new: Whether no earlier index known that day lists the batch. Filter on it to count each batch once.
SELECT utc_date(cutoff) AS day, cutoff, state_counts.*
FROM state_counts
JOIN store.run_indexes USING (index_sha256)
JOIN store.runs USING (run_id)
WHERE run_id >= stretch().first_run AND (index_sha256 IN (FROM store.shown) OR batch_root IN (FROM store.shown))
ORDER BY day, index_as_of, index_sha256, batch_root, state
