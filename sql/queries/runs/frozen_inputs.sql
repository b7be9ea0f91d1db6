-- The inputs of these runs' capsules, with their names, from the frozen rows.
SELECT reactions.*, cutoff, capsule_id, kind, subject_id, facet, almanac.main.timeline_id(kind, subject_id, facet) AS timeline_id, contexts.* EXCLUDE (capsule_key, run_id)
FROM reactions
JOIN runs USING (run_id)
JOIN contexts USING (capsule_key)
JOIN (SELECT capsule_key, capsule_id FROM capsules) USING (capsule_key)
JOIN (SELECT subject_key, kind, subject_id, facet FROM almanac.store.subjects) USING (subject_key)
