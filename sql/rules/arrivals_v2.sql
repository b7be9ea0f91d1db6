-- One row per capsule id and run that it arrives in.
--
-- An id in two batches of one run arrives once, with the lower root. An id that
-- arrived in an earlier run arrives again, but is not new.
WITH arrived_batches AS (
    SELECT run_id, batch_key, batch_root, kind
    FROM (FROM earlier_run_batches UNION ALL FROM run_batches)
    JOIN batches USING (batch_root)
),
repeats AS (
    SELECT
        capsule_key,
        run_id > min(run_id) OVER (PARTITION BY capsule_id) AS arrived_earlier,
        batch_root > min(batch_root) OVER (PARTITION BY capsule_id, run_id) AS is_surplus
    FROM copies
    JOIN arrived_batches USING (batch_key)
),
arriving AS (
    SELECT run_id, cutoff, batch_key, kind, facet AS facet_member
    FROM runs
    JOIN arrived_batches USING (run_id)
    LEFT JOIN kinds USING (kind)
)
SELECT
    capsule_key,
    capsule_id,
    run_id,
    cutoff,
    arriving.kind,
    subject_id,
    facet(claim, facet_member) AS facet,
    state,
    observed_at,
    arrived_earlier IS NOT TRUE AS is_new
FROM capsules
JOIN arriving USING (batch_key)
LEFT JOIN repeats USING (capsule_key)
WHERE is_surplus IS NOT TRUE;
