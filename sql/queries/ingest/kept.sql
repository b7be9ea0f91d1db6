-- One row per kept document, with a capsules file beside it, of which either is not loaded, unless it was tried under the given conditions.
SELECT role, name, is_public, document, sidecar, file_sha256
FROM store.kept
WHERE evidence NOT IN (SELECT evidence FROM store.trials WHERE conditions = ?)
    AND (
        sha256 NOT IN (SELECT sha256 FROM store.documents)
        OR file_sha256 IS NOT NULL AND batch_root NOT IN (SELECT batch_root FROM store.batches)
    )
