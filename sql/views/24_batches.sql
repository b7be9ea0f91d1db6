-- One row per batch that an index lists or a source offered.
--
--   status: verified, refused (every copy was damaged) or missing (no copy was found).
--   reason: Why the batch is refused or missing; null if it is verified.
--   published_at: The earliest time of an index that lists it, or else its record's; fixed once it arrives.
--   run_id: The run in which it arrived; null if it has not.
--   is_shown: Whether exports show its subjects.
CREATE VIEW batches AS
WITH listed AS (
    SELECT batch_root, min(adapter) AS adapter, min(kind) AS kind, min(n_capsules) AS n_capsules, min(index_as_of) AS as_of
    FROM index_batches
    GROUP BY batch_root
),
-- Runs know nothing of records and refusals, so as_of hides those made later.
recorded AS (
    SELECT batch_root, min(adapter) AS adapter, min(kind) AS kind, min(n_capsules) AS n_capsules, min(as_of) AS as_of
    FROM store.records
    WHERE getvariable('as_of') IS NULL OR batch_root IN (SELECT batch_root FROM store.known_batches)
    GROUP BY batch_root
),
refused AS (
    SELECT batch_root, arg_max(kind, (recorded_at, message)) AS kind, arg_max(message, (recorded_at, message)) AS message
    FROM store.faults
    WHERE batch_root IS NOT NULL AND (getvariable('as_of') IS NULL OR recorded_at <= (SELECT max(recorded_at) FROM store.known_runs))
    GROUP BY batch_root
)
SELECT
    batch_root,
    coalesce(recorded.kind, listed.kind, refused.kind) AS kind,
    coalesce(recorded.adapter, listed.adapter) AS adapter,
    coalesce(recorded.n_capsules, listed.n_capsules) AS n_capsules,
    CASE WHEN batch_key IS NOT NULL THEN 'verified' WHEN message IS NOT NULL THEN 'refused' ELSE 'missing' END AS status,
    CASE
        WHEN batch_key IS NOT NULL THEN NULL
        WHEN message IS NOT NULL THEN message
        WHEN recorded.as_of IS NOT NULL THEN 'its record is held, but no source had its capsules'
        ELSE 'an index lists it, but no source had it'
    END AS reason,
    coalesce(verified.published_at, listed.as_of, verified.as_of, recorded.as_of) AS published_at,
    run_id,
    batch_root IN (SELECT hash FROM store.shown) AS is_shown
FROM listed
FULL JOIN recorded USING (batch_root)
FULL JOIN refused USING (batch_root)
LEFT JOIN store.known_batches AS verified USING (batch_root);
