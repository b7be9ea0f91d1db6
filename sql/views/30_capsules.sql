-- One row per verified capsule id.
--
--   batch_root: The batch in which the capsule first arrived.
--   body: The whole capsule, as its canonical line of JSON.
CREATE VIEW capsules AS
SELECT capsule_id, batch_root, kind, subject_id, facet(claim, facet_member) AS facet, state, observed_at, body
FROM store.known_capsules;
