-- One row per run: how many predictions it froze and resolved.
--
--   newest_observed_at: the latest time among its new capsules that is not after its cutoff.
WITH frozen AS (
    SELECT run_id, count(*) AS n_reactions, max(observed_at) FILTER (observed_at <= cutoff) AS newest_observed_at
    FROM windows_v1
    GROUP BY run_id
),
resolved AS (
    SELECT
        run_id,
        count(*) FILTER (status = 'scored') AS n_scored,
        count(*) FILTER (status = 'superseded') AS n_superseded,
        count(*) FILTER (status = 'ambiguous') AS n_ambiguous
    FROM outcomes_v1
    GROUP BY run_id
)
SELECT run_id, coalesce(COLUMNS('^n_'), 0), newest_observed_at
FROM span
LEFT JOIN frozen USING (run_id)
LEFT JOIN resolved USING (run_id);
