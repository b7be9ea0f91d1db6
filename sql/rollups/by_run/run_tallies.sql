-- One row per run: how many predictions it froze and resolved.
--
--   newest_observed_at: the latest time among its new capsules that is not after its cutoff.
--   meets_until: the latest cutoff at which any of its predictions still meets capsules.
--   predictor: the one that it published; null if it predicted nothing.
WITH frozen AS (
    SELECT run_id, count(*) AS n_reactions, max(observed_at) FILTER (observed_at <= cutoff) AS newest_observed_at, max(meets_until) AS meets_until
    FROM reactions
    JOIN runs USING (run_id)
    GROUP BY run_id
),
resolved AS (
    SELECT
        run_id,
        count(*) FILTER (status = 'scored') AS n_scored,
        count(*) FILTER (status = 'superseded') AS n_superseded,
        count(*) FILTER (status = 'ambiguous') AS n_ambiguous
    FROM outcomes
    GROUP BY run_id
)
SELECT run_id, coalesce(COLUMNS('^n_'), 0), newest_observed_at, meets_until, predictor
FROM runs
LEFT JOIN (SELECT DISTINCT run_id, predictor FROM predictions) USING (run_id)
LEFT JOIN frozen USING (run_id)
LEFT JOIN resolved USING (run_id);
