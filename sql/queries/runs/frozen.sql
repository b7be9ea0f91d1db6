-- What the rule windows gave, from the frozen rows: the status is one that a capsule got in its own run.
CREATE VIEW windows AS
SELECT capsule_key, run_id, cutoff, subject_key, kind, state, observed_at, status
FROM reactions
JOIN runs USING (run_id)
JOIN (SELECT subject_key, kind FROM almanac.store.subjects) USING (subject_key)
LEFT JOIN outcomes USING (capsule_key, run_id);
