-- One row per verified batch that waits for a run. It arrives in the first whose cutoff is not before published_at.
--
--   published_at: the earliest time of an index that lists it, or else its record's. Both are signed.
CREATE MACRO unarrived_batches_v1() AS TABLE
WITH first_listed AS (
    SELECT batch_root, min(as_of) AS as_of
    FROM store.listings
    JOIN store.indexes USING (index_sha256)
    GROUP BY batch_root
)
SELECT batch_root, coalesce(first_listed.as_of, batches.as_of) AS published_at, n_capsules
FROM store.batches
ANTI JOIN store.run_batches USING (batch_root)
LEFT JOIN first_listed USING (batch_root);
