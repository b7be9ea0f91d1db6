-- One row per capsule of the subject with the id $1, or of the timeline, if $2 says that it looks like one.
SELECT capsule_id, kind, facet, observed_at, state, probability, status, next_state, brier
FROM history
WHERE CASE WHEN $2 THEN $1 IN (subject_id, timeline_id) ELSE subject_id = $1 END
ORDER BY kind, facet, observed_at, cutoff, capsule_id
