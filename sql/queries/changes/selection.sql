-- The kinds that runs have seen, and whether any subject has the kind $1 and matches $2. Empty text selects all.
SELECT
    list(DISTINCT kind ORDER BY kind) AS kinds,
    bool_or($1 IN ('', kind) AND ($2 IN ('', subject_id) OR subject_id GLOB $2)) AS has_match
FROM store.subjects
