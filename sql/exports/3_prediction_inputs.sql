-- One row per capsule: the counts known at its cutoff. They are null if its subject is withheld.
SELECT this_day().day AS day, capsule_id, cutoff, kind, inputs.* EXCLUDE (capsule_id, cutoff, kind)
FROM day_reactions
