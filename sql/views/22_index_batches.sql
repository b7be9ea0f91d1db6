-- One row per batch in an index.
--
--   is_new: Whether no earlier index lists the batch.
--   is_carried: Whether an earlier index lists it: the opposite of is_new.
CREATE VIEW index_batches AS
SELECT
    index_sha256, as_of AS index_as_of, batch_root, adapter, kind, listings.n_capsules,
    as_of = min(as_of) OVER (PARTITION BY batch_root) AS is_new,
    NOT is_new AS is_carried
FROM store.listings
JOIN store.known_indexes USING (index_sha256);
