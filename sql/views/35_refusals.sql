-- One row per observation that a prediction met and refused.
--
--   observation_id: The id of the refused capsule.
--   cutoff: The cutoff of the run in which they met.
--   reason: The first that applies: same_capsule, future_dated, not_later, outside_window, ambiguous.
CREATE VIEW refusals AS
SELECT capsule.capsule_id, observation.capsule_id AS observation_id, cutoff, reason, timeline_id
FROM store.refusals
JOIN store.known_runs USING (run_id)
JOIN store.capsules AS capsule USING (capsule_key)
JOIN store.capsules AS observation ON observation.capsule_key = observation_key
JOIN store.reactions AS reaction ON reaction.capsule_key = capsule.capsule_key
JOIN store.timelines USING (subject_key);
