-- One row per subject that a run has seen, with its public key.
CREATE VIEW store.timelines AS
FROM store.subjects
JOIN (SELECT subject_key, timeline_id FROM rollup.timelines) USING (subject_key);
