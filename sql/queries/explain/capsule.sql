-- The capsule with key ?, and the key that signed its batch.
SELECT capsule_id, capsule.kind, subject_id, facet(claim, facet_member) AS facet, state, observed_at, batch_root, body AS text, key_id
FROM store.known_capsules AS capsule
JOIN store.batches USING (batch_root)
JOIN store.documents ON sha256 = record_sha256
WHERE capsule_key = ?
