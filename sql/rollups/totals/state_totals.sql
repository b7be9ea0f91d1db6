-- One row per kind and predicted state: n predictions were scored, s stayed, and the latest in latest_run_id.
SELECT kind, state, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, max(latest_run_id) AS latest_run_id
FROM (
    FROM earlier_state_totals
    UNION ALL
    SELECT kind, state, count(*), sum(outcome), max(run_id) FROM scored_cases GROUP BY kind, state
)
GROUP BY kind, state;
