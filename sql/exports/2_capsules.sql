-- One row per capsule that arrived that day for the first time.
--
--   is_shown: False if the subject is withheld; its name, state, time and body are then null.
WITH arrived AS (
    SELECT capsule_key, cutoff, facet
    FROM store.reactions
    JOIN store.runs USING (run_id)
    JOIN store.subjects USING (subject_key)
    WHERE reactions.run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
),
batches AS (
    SELECT batch_key, batch_root, batch_root IN (FROM store.shown) AS is_shown FROM store.batches
)
SELECT
    getvariable('day') AS day, capsule_id, batch_root, kind, cutoff, is_shown,
    CASE WHEN is_shown THEN subject_id END AS subject_id,
    CASE WHEN is_shown THEN facet END AS facet,
    CASE WHEN is_shown THEN state END AS state,
    CASE WHEN is_shown THEN observed_at END AS observed_at,
    CASE WHEN is_shown THEN body END AS body
FROM store.capsules
JOIN arrived USING (capsule_key)
JOIN batches USING (batch_key)
WHERE capsule_key BETWEEN getvariable('first_new_key') AND getvariable('last_key')
    AND id_prefix BETWEEN getvariable('first_prefix') AND getvariable('last_prefix')
ORDER BY capsule_id
