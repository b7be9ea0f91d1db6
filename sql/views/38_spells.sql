-- One row per unbroken stretch of a subject in one state. Each time counts by its latest correction; one that is ambiguous is passed over.
--
--   started_at: The time of the spell's first observation.
--   ended_at: The time of the first observation of another state; null while the spell lasts.
--   n_observations: The number of times at which the subject was observed in this spell.
--   last_observed_at: The latest of those times.
CREATE VIEW spells AS
SELECT timeline_id, kind, subject_id, facet, state, started_at, ended_at, n_observations, last_observed_at
FROM store.known_spells()
WHERE state IS NOT NULL;
