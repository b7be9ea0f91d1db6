SELECT run_id, subject_key, timeline_id_v1(kind, subject_id, facet) AS timeline_id
FROM store.subjects;
