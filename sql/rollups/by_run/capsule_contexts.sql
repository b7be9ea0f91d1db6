-- One row per new capsule: the inputs that the rule contexts gave it.
SELECT
    * REPLACE (trunc(spell_seconds)::BIGINT AS spell_seconds, trunc(gap_seconds)::BIGINT AS gap_seconds),
    spell_seconds - trunc(spell_seconds) AS spell_fraction,
    gap_seconds - trunc(gap_seconds) AS gap_fraction
FROM contexts
ORDER BY capsule_key;
