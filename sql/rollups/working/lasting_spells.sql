-- One row per subject that these runs read, and that had a spell: the last one.
--
--   is_restated: a new capsule reaches back into its past.
SELECT spell.*, first_observed_at <= last_observed_at AS is_restated
FROM earlier_spells AS spell
JOIN (SELECT subject_key, min(observed_at) AS first_observed_at FROM reactions WHERE observed_at IS NOT NULL GROUP BY subject_key) USING (subject_key)
WHERE ended_at IS NULL;
