-- The batches that arrived on the day $1, or all if that is empty.
SELECT batch_key, batch_root, record_sha256, file_sha256, kind, as_of, first_key, n_capsules
FROM store.batches LEFT JOIN store.run_batches USING (batch_root) LEFT JOIN store.runs USING (run_id)
WHERE $1 IN ('', utc_date_v1(cutoff)::VARCHAR) ORDER BY batch_key
