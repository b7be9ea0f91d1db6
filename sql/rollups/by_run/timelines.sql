-- One row per subject seen for the first time, so that no view hashes a name twice.
SELECT run_id, subject_key, timeline_id(kind, subject_id, facet) AS timeline_id
FROM subjects;
