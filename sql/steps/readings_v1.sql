-- One row per arrival, with its subject, and how it stands to the run's other new capsules of that subject and time.
--
--   is_ambiguous: one of them has another state.
--   has_lowest_id: none of them has a lower id.
WITH subjects AS (
    SELECT subject_key, kind, subject_id, facet FROM store.subjects WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT subject_key, kind, subject_id, facet FROM subjects_v1
),
keyed AS (
    SELECT capsule_key, run_id, cutoff, subject_key, arrival.kind, state, observed_at, is_new
    FROM arrivals_v1 AS arrival
    JOIN subjects
        ON subjects.kind = arrival.kind
        AND subjects.subject_id = arrival.subject_id
        AND subjects.facet IS NOT DISTINCT FROM arrival.facet
),
-- Counting first spares comparing the states of the many subjects that are read once.
twice_read AS (
    SELECT subject_key, run_id, observed_at
    FROM keyed
    WHERE is_new
    GROUP BY subject_key, run_id, observed_at
    HAVING count(*) > 1
),
twins AS (
    SELECT subject_key, run_id, observed_at, min(state) <> max(state) AS is_ambiguous, arg_min(capsule_key, capsule_id) AS lowest_key
    FROM keyed
    SEMI JOIN twice_read USING (subject_key, run_id, observed_at)
    JOIN (SELECT capsule_key, capsule_id FROM arrivals_v1) USING (capsule_key)
    WHERE is_new
    GROUP BY subject_key, run_id, observed_at
)
SELECT keyed.*, is_ambiguous IS TRUE AS is_ambiguous, (lowest_key = capsule_key) IS NOT FALSE AS has_lowest_id
FROM keyed
LEFT JOIN twins USING (subject_key, run_id, observed_at);
