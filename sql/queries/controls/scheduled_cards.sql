-- One row per signed agent card whose control no probe has settled.
WITH latest AS (
    SELECT capsule_id, arg_max(result, probed_at) AS result, arg_max(concat(result, reason), probed_at) AS last_finding
    FROM store.probes GROUP BY capsule_id
)
SELECT capsule_id, batch_root, subject_id AS card_url, body ->> '$.sources.card_sha256' AS card_sha256, state, last_finding
FROM store.known_capsules
LEFT JOIN latest USING (capsule_id)
WHERE kind = 'measurement.a2a_card_signature' AND state IN ('VERIFIED', 'FAILED') AND coalesce(result, 'scheduled') = 'scheduled'
ORDER BY capsule_id
