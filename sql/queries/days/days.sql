-- One row per UTC date with a run: its runs, their bounds, its size, and a hash of all that its files depend on. $1 describes their columns.
--
-- A day resolves predictions from as far back as its first run meets them, and
-- closes those that were open at the run before; so it reads the runs that that one met.
WITH days AS (
    SELECT
        utc_date(cutoff) AS day, min(run_id) AS first_run, max(run_id) AS last_run, arg_max(commitment, run_id) AS commitment,
        max(cutoff) AS last_cutoff, lag(last_cutoff, 1, make_timestamptz(0)) OVER (ORDER BY day) AS previous_cutoff
    FROM store.runs
    GROUP BY day
),
-- A run is met by the days up to the one on which it, or a run before it, stops meeting.
met AS (
    SELECT min(run_id) AS run_id, meets_until
    FROM (SELECT run_id, max(meets_until) OVER (ORDER BY run_id) AS meets_until FROM rollup.run_tallies)
    GROUP BY meets_until
),
reach AS (
    SELECT days.*, least(first_run, met.run_id) AS recent_run FROM days ASOF LEFT JOIN met ON previous_cutoff <= meets_until
),
arrivals AS (
    SELECT run_id, sha256(string_agg(item, ' ' ORDER BY item)) AS digest
    FROM (
        SELECT run_id, batch_root || (batch_root IN (FROM store.shown)) AS item FROM store.run_batches
        UNION ALL SELECT run_id, index_sha256 || (index_sha256 IN (FROM store.shown)) FROM store.run_indexes
        UNION ALL SELECT run_id, capsule_id || epoch_us(probed_at) FROM store.probes WHERE batch_root IN (FROM store.shown)
    )
    GROUP BY run_id
),
-- A run that brings an older index of a batch changes which index was the first to list it.
revisions AS (
    SELECT run_id
    FROM store.listings JOIN store.indexes USING (index_sha256) JOIN store.run_indexes USING (index_sha256)
    QUALIFY as_of < max(as_of) OVER (PARTITION BY batch_root ORDER BY run_id RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
sizes AS (
    SELECT run_id, sum(n_capsules) AS capsules, sum(size) AS bytes, min(first_key) AS first_key, max(first_key + n_capsules) AS last_key
    FROM store.run_batches JOIN store.batches USING (batch_root) JOIN store.files ON files.sha256 = file_sha256
    GROUP BY run_id
)
SELECT
    day::VARCHAR AS date, first_run, last_run, recent_run, previous_cutoff, last_cutoff,
    left(sha256(concat($1::VARCHAR, commitment, string_agg(digest, '' ORDER BY run_id))), 16) AS inputs,
    sum(capsules) FILTER (run_id >= first_run)::BIGINT AS capsules,
    sum(bytes) FILTER (run_id >= first_run)::BIGINT AS bytes,
    min(first_key) AS first_key,
    coalesce(min(first_key) FILTER (run_id >= first_run), 1::BIGINT << 62) AS first_new_key,
    max(last_key) AS last_key,
    bool_or(run_id >= first_run AND run_id IN (SELECT run_id FROM store.probes)) AS has_probes,
    bool_or(run_id >= first_run AND run_id IN (FROM revisions)) AS revises_listings
FROM reach
LEFT JOIN arrivals ON run_id BETWEEN recent_run AND last_run
LEFT JOIN sizes USING (run_id)
GROUP BY day, first_run, last_run, recent_run, previous_cutoff, last_cutoff, commitment
ORDER BY day
