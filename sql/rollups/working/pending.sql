-- One row per prediction that these runs froze, or that waited for them.
FROM earlier_waiting
UNION ALL BY NAME
SELECT
    capsule_key, reactions.run_id, cutoff, recorded_at, subject_key, kind, state, observed_at, opens_at, closes_at, meets_until, prediction_key,
    is_warm(kind_n) AS is_warm
FROM reactions
JOIN runs USING (run_id)
JOIN (SELECT subject_key, kind FROM earlier_subjects UNION ALL SELECT subject_key, kind FROM subjects) USING (subject_key);
