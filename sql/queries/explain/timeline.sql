-- One row per capsule of the subject or timeline with the id $1.
SELECT capsule_id, kind, facet, observed_at, state, probability, status, next_state, brier
FROM history
WHERE $1 IN (subject_id, timeline_id)
ORDER BY kind, facet, observed_at, cutoff, capsule_id
