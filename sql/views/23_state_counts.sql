-- One row per batch in an index and state: the signed counts, which exist for missing batches too.
--
--   n: The signed number of capsules in that state.
--   is_new: Whether no earlier index lists the batch. Filter on it to count each batch once.
CREATE VIEW state_counts AS
SELECT index_sha256, index_as_of, batch_root, kind, is_new, state, n
FROM index_batches
JOIN store.listed_states USING (index_sha256, batch_root);
