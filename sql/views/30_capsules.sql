-- One row per verified capsule id.
--
--   batch_root: The batch in which the capsule first arrived.
--   body: The whole capsule, as its canonical line of JSON.
CREATE VIEW capsules AS
-- The facet is the one that its run found, which a later list of kinds does not change.
SELECT capsule_id, batch_root, subject.kind, subject.subject_id, facet, reaction.state, reaction.observed_at, body, timeline_id
FROM store.timelines AS subject
JOIN store.reactions AS reaction USING (subject_key)
JOIN store.known_runs AS run ON run.run_id = reaction.run_id
JOIN store.capsules USING (capsule_key)
JOIN store.batches USING (batch_key)
UNION ALL
SELECT capsule_id, batch_root, kind, subject_id, facet, state, observed_at, body, timeline_id
FROM store.waiting_readings();
