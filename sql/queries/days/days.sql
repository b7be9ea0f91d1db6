-- One row per UTC date with a run: its runs, their bounds, its size, and a hash of all that its files depend on. $1 describes their columns.
--
-- A day resolves predictions from as far back as its first run meets them, and
-- closes those that were open at the run before; so it reads the runs that that one met.
WITH arrivals AS (
    -- A sum of hashes tells one set from the next, and can be taken over any runs by a subtraction.
    SELECT run_id, sum(md5_number_lower(item)) AS digest
    FROM (
        SELECT run_id, batch_root || (batch_root IN (FROM store.shown)) AS item FROM store.run_batches
        UNION ALL SELECT run_id, index_sha256 || (index_sha256 IN (FROM store.shown)) FROM store.run_indexes
        UNION ALL SELECT run_id, capsule_id || epoch_us(probed_at) FROM store.probes WHERE batch_root IN (FROM store.shown)
    )
    GROUP BY run_id
),
sizes AS (
    SELECT run_id, sum(n_capsules) AS capsules, sum(size) AS bytes, min(first_key) AS first_key, max(first_key + n_capsules) AS last_key
    FROM store.run_batches JOIN store.batches USING (batch_root) JOIN store.files ON files.sha256 = file_sha256
    GROUP BY run_id
),
-- A run that brings an older index of a batch changes which index was the first to list it.
revisions AS (
    SELECT run_id
    FROM store.listings JOIN store.indexes USING (index_sha256) JOIN store.run_indexes USING (index_sha256)
    QUALIFY as_of < max(as_of) OVER (PARTITION BY batch_root ORDER BY run_id RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
totals AS MATERIALIZED (
    SELECT
        runs.*, meets_until, capsules, bytes, first_key,
        coalesce(digest, 0) AS own_digest,
        sum(own_digest) OVER (ORDER BY run_id) AS digest_so_far,
        max(meets_until) OVER (ORDER BY run_id) AS met_until,
        max(last_key) OVER (ORDER BY run_id) AS last_key_so_far,
        min(first_key) OVER (ORDER BY run_id DESC) AS first_key_from_here
    FROM (SELECT run_id, cutoff, commitment FROM store.runs) AS runs
    LEFT JOIN rollup.run_tallies USING (run_id)
    LEFT JOIN arrivals USING (run_id)
    LEFT JOIN sizes USING (run_id)
),
days AS (
    SELECT
        utc_date(cutoff) AS day, min(run_id) AS first_run, max(run_id) AS last_run, arg_max(commitment, run_id) AS commitment,
        max(cutoff) AS last_cutoff, lag(last_cutoff, 1, make_timestamptz(0)) OVER (ORDER BY day) AS previous_cutoff,
        max(digest_so_far) AS digest_so_far, sum(capsules)::BIGINT AS capsules, sum(bytes)::BIGINT AS bytes,
        coalesce(min(first_key), 1::BIGINT << 62) AS first_new_key, max(last_key_so_far) AS last_key,
        bool_or(run_id IN (SELECT run_id FROM store.probes)) AS has_probes,
        bool_or(run_id IN (FROM revisions)) AS revises_listings
    FROM totals
    GROUP BY day
),
-- A run is met by the days up to the one on which it, or a run before it, stops meeting.
reach AS (
    SELECT days.*, least(first_run, met.run_id) AS recent_run
    FROM days
    ASOF LEFT JOIN (SELECT min(run_id) AS run_id, met_until FROM totals GROUP BY met_until) AS met ON previous_cutoff <= met_until
)
SELECT
    day::VARCHAR AS date, reach.* EXCLUDE (day, commitment, digest_so_far), first_key_from_here AS first_key,
    left(sha256(concat_ws(' ', $1::VARCHAR, reach.commitment, reach.digest_so_far - recent.digest_so_far + own_digest)), 16) AS inputs
FROM reach
JOIN totals AS recent ON recent.run_id = recent_run
ORDER BY day
