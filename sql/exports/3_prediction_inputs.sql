-- One row per capsule: the counts known at its cutoff. They are null if its subject is withheld.
SELECT
    getvariable('day') AS day, capsule_id, cutoff, kind, subject_id, facet, state, observed_at,
    all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s
FROM frozen
