-- One row per prediction and capsule that it meets, up to the run that resolves it.
--
--   reason: why the candidate is refused; null if it may be the observation.
--   restates: it is a new word on the very moment that was predicted from.
WITH meetings AS NOT MATERIALIZED (
    SELECT
        prediction.capsule_key,
        candidate.capsule_key AS observation_key,
        candidate.run_id,
        CASE
            WHEN NOT candidate.is_new THEN 'same_capsule'
            WHEN candidate.observed_at > candidate.cutoff THEN 'future_dated'
            WHEN (candidate.observed_at > prediction.cutoff AND candidate.observed_at > prediction.observed_at)
                IS NOT TRUE THEN 'not_later'
            WHEN candidate.observed_at < prediction.opens_at OR candidate.observed_at > prediction.closes_at
                THEN 'outside_window'
            WHEN candidate.is_ambiguous THEN 'ambiguous'
        END AS reason,
        (candidate.is_new AND candidate.observed_at = prediction.observed_at) IS TRUE AS restates
    FROM unresolved AS prediction
    JOIN readings AS candidate
        ON candidate.subject_key = prediction.subject_key
        AND candidate.cutoff > prediction.cutoff
        AND candidate.cutoff <= prediction.meets_until
),
resolving AS (
    SELECT capsule_key, min(run_id) AS resolving_run_id
    FROM meetings
    WHERE reason IS NULL OR restates
    GROUP BY capsule_key
)
SELECT capsule_key, observation_key, run_id, reason, restates
FROM meetings
LEFT JOIN resolving USING (capsule_key)
WHERE run_id <= coalesce(resolving_run_id, run_id);
