-- One row per subject and spell; a subject without one has a row of nulls. cutoff is that of the run which ended the spell.
--
-- The rolled-up spells are those of the latest run. They are derived again for an earlier time, and for a subject with a capsule that waits.
CREATE MACRO store.known_spells() AS TABLE
WITH waiting_readings AS MATERIALIZED (
    SELECT capsule_key, observed_at, state, kind, subject_id, facet, timeline_id FROM store.waiting_readings()
),
seen AS NOT MATERIALIZED (
    SELECT subject_key, timeline_id, kind, subject_id, facet FROM store.timelines SEMI JOIN store.known_runs USING (run_id)
),
-- One that no run has seen gets a key below all others.
keyed AS (
    SELECT coalesce(subject_key, -row_number() OVER ())::INTEGER AS subject_key, waiting.*
    FROM (SELECT DISTINCT timeline_id, kind, subject_id, facet FROM waiting_readings) AS waiting
    LEFT JOIN seen USING (timeline_id)
),
-- Most often there are none. The list makes the engine plan for few, where it would plan for all of history.
waiting_subjects AS MATERIALIZED (
    SELECT unnest(list(keyed), recursive := true) FROM keyed
),
spell_readings AS NOT MATERIALIZED (
    SELECT subject_key, capsule_key, run_id, observed_at, state
    FROM store.reactions SEMI JOIN store.known_runs USING (run_id)
    WHERE getvariable('as_of') IS NOT NULL
    UNION ALL
    SELECT subject_key, capsule_key, run_id, observed_at, state
    FROM store.reactions JOIN waiting_subjects USING (subject_key)
    UNION ALL
    SELECT subject_key, capsule_key, 2147483647, observed_at, state
    FROM waiting_readings JOIN waiting_subjects USING (timeline_id)
),
all_spells AS (
    FROM rollup.spells ANTI JOIN waiting_subjects USING (subject_key) WHERE getvariable('as_of') IS NULL
    UNION ALL BY NAME
    FROM spells_of('spell_readings', 'store.capsules')
)
FROM (FROM seen UNION ALL FROM waiting_subjects WHERE subject_key < 0)
LEFT JOIN (
    -- Joined here, a filter on the cutoff reads only those runs' spells.
    SELECT all_spells.*, cutoff FROM all_spells LEFT JOIN store.known_runs ON run_id = next_run_id
) USING (subject_key);
