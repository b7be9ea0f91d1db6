-- One row per probe of an agent card. The frozen reaction stays as it was.
--
--   probed_at: The wall-clock time of the probe.
--   run_id: The first run after the probe, whose day exports it.
--   is_live: Whether the documents came from their URLs, and not from saved files.
--   result: can_fail, can_pass or cannot_construct; mirror_gap; or still scheduled.
--   reason: Why the result is what it is.
--   counterfactual: The change that flips the state, as in reactions.
--   evidence: Each document that was read: url, body, and the failure if there was one.
CREATE VIEW probes AS
SELECT capsule_id, probed_at, probes.run_id, is_live, result, reason, counterfactual, evidence, timeline_id
FROM store.probes
JOIN store.batches USING (batch_root)
JOIN store.capsules USING (batch_key, capsule_id)
JOIN store.reactions USING (capsule_key)
JOIN store.timelines USING (subject_key)
WHERE getvariable('as_of') IS NULL OR probes.run_id IN (SELECT run_id FROM store.known_runs);
