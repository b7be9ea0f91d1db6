-- One row per verified batch that waits for a run. It arrives in the first whose cutoff is not before published_at.
--
--   published_at: the earliest time of an index that lists it, or else its record's. Both are signed.
SELECT batch_root, coalesce(first_listings.as_of, batches.as_of) AS published_at, n_capsules
FROM batches
ANTI JOIN earlier_run_batches USING (batch_root)
LEFT JOIN first_listings USING (batch_root);
