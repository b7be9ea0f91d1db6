-- One row per capsule that arrived that day for the first time.
--
--   is_shown: False if the subject is withheld; its name, state, time and body are then null.
WITH arrived AS (
    -- The facet is the one that its run found, which a later list of kinds does not change.
    SELECT capsule_key, cutoff, facet, timeline_id
    FROM almanac.store.reactions
    JOIN store.runs USING (run_id)
    JOIN store.timelines USING (subject_key)
    WHERE reactions.run_id BETWEEN stretch().first_run AND stretch().last_run
)
SELECT
    utc_date(cutoff) AS day, capsule_id, batch_root, kind, cutoff, is_shown,
    CASE WHEN is_shown THEN subject_id END AS subject_id,
    CASE WHEN is_shown THEN facet END AS facet,
    CASE WHEN is_shown THEN state END AS state,
    CASE WHEN is_shown THEN observed_at END AS observed_at,
    CASE WHEN is_shown THEN body END AS body,
    CASE WHEN is_shown THEN timeline_id END AS timeline_id
FROM almanac.store.capsules
JOIN arrived USING (capsule_key)
JOIN shown_batches USING (batch_key)
WHERE capsule_key BETWEEN stretch().first_new_key AND stretch().last_key
    AND id_prefix BETWEEN stretch().first_prefix AND stretch().last_prefix
ORDER BY day, capsule_id
