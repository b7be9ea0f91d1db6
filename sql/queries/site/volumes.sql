-- One row per volume of the subject lookup: its runs, its size, and a hash of all that its files depend on. $1 describes their layout.
--
-- A volume is whole days. The next begins with a new month, or when the month's capsules
-- pass another 40,000; so only the last volume changes, and its size has a bound.
WITH arrivals AS (
    -- Showing a batch cannot be undone, so a sum over the roots tells one set of shown batches from the next.
    SELECT run_id, sum(n_capsules) AS shown_capsules, sum(('0x' || left(batch_root, 12))::BIGINT) AS shown_roots
    FROM store.run_batches
    JOIN store.batches USING (batch_root)
    WHERE batch_root IN (FROM store.shown)
    GROUP BY run_id
),
days AS (
    SELECT
        utc_date(cutoff) AS day, min(run_id) AS first_run, max(run_id) AS last_run, arg_max(commitment, run_id) AS commitment,
        sum(shown_capsules) AS shown_capsules,
        sum(sum(shown_roots)) OVER (ORDER BY day) AS shown_so_far,
        coalesce(sum(sum(n_reactions)) OVER (
            PARTITION BY year(day), month(day) ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), 0) AS earlier_in_month
    FROM store.runs
    LEFT JOIN rollup.run_tallies USING (run_id)
    LEFT JOIN arrivals USING (run_id)
    GROUP BY day
)
SELECT
    min(day)::VARCHAR AS first_day, min(first_run) AS first_run, max(last_run) AS last_run,
    coalesce(sum(shown_capsules), 0)::BIGINT AS capsules,
    left(sha256(concat_ws(' ', $1::VARCHAR, arg_max(commitment, day), max(shown_so_far))), 16) AS inputs
FROM days
GROUP BY year(day), month(day), earlier_in_month // 40000
HAVING max(shown_so_far) IS NOT NULL
ORDER BY first_day
