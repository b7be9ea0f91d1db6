-- The $3 most surprising changes of the kind $1 and the subjects $2 that arrived from $4 on. Empty text selects all.
SELECT * EXCLUDE (day), count(*) OVER () AS total
FROM state_changes
WHERE cutoff >= $4 AND $1 IN ('', kind) AND ($2 IN ('', subject_id) OR subject_id GLOB $2)
ORDER BY probability DESC NULLS LAST, kind, subject_id, facet, observed_at
LIMIT $3
