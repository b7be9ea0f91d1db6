-- One row per UTC date with a run: its runs, its size, and a hash of all that its files depend on.
--
-- A day resolves predictions from as far back as its first run meets them, and
-- closes those that were open at the run before; so it reads the runs that that one met.
WITH days AS (
    SELECT utc_date_v1(cutoff)::VARCHAR AS date, min(run_id) AS first_run, max(run_id) AS last_run, arg_max(commitment, run_id) AS commitment
    FROM store.runs GROUP BY date
),
reach AS (
    SELECT days.*, min(earlier.run_id) AS recent_run
    FROM days
    JOIN store.runs AS previous ON previous.run_id = greatest(first_run - 1, 1)
    JOIN store.runs AS earlier ON last_meeting_v1(earlier.cutoff) >= previous.cutoff
    GROUP BY ALL
),
arrivals AS (
    SELECT run_id, sha256(string_agg(item, ' ' ORDER BY item)) AS digest
    FROM (
        SELECT run_id, batch_root || (batch_root IN (FROM store.shown)) AS item FROM store.run_batches
        UNION ALL SELECT run_id, index_sha256 FROM store.run_indexes
        UNION ALL SELECT run_id, capsule_id || epoch_us(probed_at) FROM store.probes WHERE batch_root IN (FROM store.shown)
    )
    GROUP BY run_id
),
sizes AS (
    SELECT run_id, sum(n_capsules) AS capsules, sum(size) AS bytes
    FROM store.run_batches JOIN store.batches USING (batch_root) JOIN store.files ON files.sha256 = file_sha256
    GROUP BY run_id
)
SELECT date, first_run, last_run, recent_run, left(sha256(concat(commitment, string_agg(digest, '' ORDER BY run_id))), 16) AS inputs,
    sum(capsules) FILTER (run_id >= first_run)::BIGINT AS capsules, sum(bytes) FILTER (run_id >= first_run)::BIGINT AS bytes
FROM reach
LEFT JOIN arrivals ON run_id BETWEEN recent_run AND last_run
LEFT JOIN sizes USING (run_id)
GROUP BY date, first_run, last_run, recent_run, commitment
ORDER BY date
