-- If $2 is set, lets exports show every batch of the adapter $1, with its record and its index. An index without batches hides nothing.
INSERT INTO store.shown
SELECT unnest([record_sha256, batch_root]) FROM store.records WHERE adapter = $1 AND $2
UNION
SELECT index_sha256 FROM store.listings WHERE adapter = $1 AND $2
UNION
SELECT index_sha256 FROM store.indexes WHERE n_batches = 0
EXCEPT
FROM store.shown
