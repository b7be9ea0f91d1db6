-- The indexes whose root is unchecked, and whose batches are all held or among the given roots.
SELECT index_sha256 FROM store.indexes
EXCEPT SELECT index_sha256 FROM store.index_checks WHERE check_name = 'root'
EXCEPT SELECT index_sha256 FROM store.listings
    WHERE batch_root NOT IN (SELECT batch_root FROM store.batches UNION ALL SELECT unnest(?::VARCHAR[]))
