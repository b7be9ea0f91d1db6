-- One row per run to be made now, with what arrives in it.
--
-- Each cutoff that is due and does not wait gets a run. A forced cutoff gets one, as do all that are due before it,
-- waiting or not. A batch or an index arrives in the first run whose cutoff is not before it.
--
--   stand_in_id: the stand-in with the latest time before the cutoff; null for none.
WITH cutoffs AS (
    SELECT cutoff FROM due_cutoffs CROSS JOIN clock WHERE coalesce(cutoff < forced_cutoff, NOT is_waiting)
    UNION ALL
    SELECT forced_cutoff FROM clock WHERE forced_cutoff > (SELECT coalesce(max(cutoff), '-infinity') FROM earlier_runs)
),
arriving_batches AS (
    SELECT cutoff, list(batch ORDER BY batch_root) AS batches
    FROM unarrived_batches AS batch
    ASOF JOIN cutoffs ON published_at <= cutoff
    GROUP BY cutoff
),
arriving_indexes AS (
    SELECT cutoff, list(index_sha256 ORDER BY index_sha256) AS indexes
    FROM (FROM indexes ANTI JOIN earlier_run_indexes USING (index_sha256))
    ASOF JOIN cutoffs ON as_of <= cutoff
    GROUP BY cutoff
)
SELECT
    (SELECT count(*) FROM earlier_runs) + row_number() OVER (ORDER BY cutoff) AS run_id,
    cutoff,
    checked_at AS recorded_at,
    (SELECT arg_max(stand_in_id, (as_of, stand_in_id)) FROM stand_ins WHERE as_of < cutoff) AS stand_in_id,
    batches,
    indexes
FROM cutoffs
CROSS JOIN clock
LEFT JOIN arriving_batches USING (cutoff)
LEFT JOIN arriving_indexes USING (cutoff);
