-- The capsule with key $1, and the key that signed its batch. Once it has arrived, its facet is the one that its run found.
WITH frozen AS (
    SELECT capsule_key, facet FROM store.reactions JOIN store.subjects USING (subject_key) WHERE capsule_key = $1
),
stored AS (
    SELECT capsule.*, CASE WHEN frozen.capsule_key IS NULL THEN facet(claim, facet_member) ELSE frozen.facet END AS facet
    FROM store.known_capsules AS capsule
    LEFT JOIN frozen USING (capsule_key)
    WHERE capsule.capsule_key = $1
)
SELECT
    capsule_id, stored.kind, subject_id, facet, timeline_id(stored.kind, subject_id, facet) AS timeline_id,
    state, observed_at, batch_root, body AS text, key_id
FROM stored
JOIN store.batches USING (batch_root)
JOIN store.documents ON sha256 = record_sha256
