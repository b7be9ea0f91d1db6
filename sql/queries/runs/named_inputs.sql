-- The inputs, with the names of capsules and subjects.
FROM inputs
JOIN (SELECT capsule_key, capsule_id, subject_id, facet, almanac.main.timeline_id(kind, subject_id, facet) AS timeline_id FROM arrivals) USING (capsule_key)
