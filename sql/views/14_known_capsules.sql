-- One stored row per capsule id in the known batches: the one that arrived first, which has the reaction.
CREATE VIEW store.known_capsules AS
WITH batches AS (
    SELECT batch_key, batch_root, run_id, facet AS facet_member
    FROM store.known_batches
    LEFT JOIN store.kinds USING (kind)
)
SELECT
    capsule_key, id_prefix, run_id, capsule_id, batch_root, kind, subject_id,
    claim, facet_member, state, observed_at, body
FROM store.capsules
JOIN batches USING (batch_key)
ANTI JOIN store.later_copies USING (capsule_key);
