-- The stored rows whose capsule id had already arrived in another known batch.
CREATE VIEW store.later_copies AS
SELECT capsule_key
FROM store.copies
JOIN store.known_batches USING (batch_key)
QUALIFY row_number() OVER (PARTITION BY capsule_id ORDER BY run_id NULLS LAST, batch_root) > 1;
