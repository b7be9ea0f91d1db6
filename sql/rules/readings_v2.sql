-- One row per arrival, with its subject, and how it stands to its twins: the run's other new capsules of that subject and time.
--
--   is_ambiguous: a twin has another state.
--   has_lowest_id: no twin has a lower id.
WITH keyed AS (
    SELECT capsule_key, arrival.run_id, cutoff, subject_key, arrival.kind, state, observed_at, is_new
    FROM arrivals AS arrival
    JOIN (FROM earlier_subjects UNION ALL BY NAME FROM subjects) AS subject
        ON subject.kind = arrival.kind
        AND subject.subject_id = arrival.subject_id
        AND subject.facet IS NOT DISTINCT FROM arrival.facet
),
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
    JOIN (SELECT capsule_key, capsule_id FROM arrivals) USING (capsule_key)
    WHERE is_new
    GROUP BY subject_key, run_id, observed_at
)
SELECT keyed.*, is_ambiguous IS TRUE AS is_ambiguous, (lowest_key = capsule_key) IS NOT FALSE AS has_lowest_id
FROM keyed
LEFT JOIN twins USING (subject_key, run_id, observed_at);
