-- The $3 subjects of the kind $1 and the pattern $2 that are least likely to stay as they are. Empty text selects all.
SELECT timeline_id, kind, subject_id, facet, state, since, n_changes, probability, closes_at, count(*) OVER () AS total
FROM subjects
WHERE probability IS NOT NULL AND $1 IN ('', kind) AND ($2 IN ('', subject_id) OR subject_id GLOB $2)
ORDER BY probability, n_changes DESC, kind, subject_id, facet
LIMIT $3
