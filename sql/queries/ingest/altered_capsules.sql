-- The ids of the capsules, in the batches $3 from $1 to $2, whose stored rows are not the verified ones.
-- Rows are compared by a hash, since bodies are too large to join. The caller fills in the hash function and the verified rows.
WITH signed AS (
    SELECT capsule_key, capsule_id, %[1]s(json_array(batch_key, id_prefix, capsule_id, kind, subject_id, state, epoch_us(observed_at), claim)::VARCHAR, body) AS fields
    FROM %[2]s
),
stored AS (
    SELECT capsule_key, capsule_id, %[1]s(json_array(batch_key, id_prefix, capsule_id, kind, subject_id, state, epoch_us(observed_at), claim)::VARCHAR, body) AS fields
    FROM store.capsules
    WHERE batch_key BETWEEN $1 AND $2 AND batch_key IN (SELECT unnest($3::INTEGER[]))
)
SELECT coalesce(signed.capsule_id, stored.capsule_id)
FROM signed
FULL JOIN stored USING (capsule_key)
WHERE signed.fields IS DISTINCT FROM stored.fields
ORDER BY 1
