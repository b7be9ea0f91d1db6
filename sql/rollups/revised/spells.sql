-- One row per spell. New capsules carry a subject's last spell on, unless one reaches back into its past: then its spells are all derived again.
WITH restated AS (FROM lasting_spells WHERE is_restated),
carried_on AS (FROM lasting_spells WHERE NOT is_restated),
spell_readings AS (
    SELECT subject_key, capsule_key, run_id, observed_at, state FROM reactions
    UNION ALL
    SELECT subject_key, capsule_key, run_id, observed_at, state FROM earlier_reactions SEMI JOIN restated USING (subject_key)
    UNION ALL
    SELECT subject_key, last_key, last_run_id, last_observed_at, state FROM carried_on
)
SELECT spell.* REPLACE (
    coalesce(carried_on.started_at, spell.started_at) AS started_at,
    coalesce(carried_on.n_observations - 1, 0) + spell.n_observations AS n_observations
)
FROM spells_of('spell_readings', 'capsule_ids') AS spell
LEFT JOIN carried_on ON carried_on.subject_key = spell.subject_key AND carried_on.last_observed_at = spell.started_at
ORDER BY spell.subject_key;
