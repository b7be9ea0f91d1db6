-- One row per run, kind and state of a new capsule: the outcomes that earlier runs scored, in all, of the kind, and of both.
--
-- Each group has n scored predictions, of which s stayed; the latest was scored in its latest_run_id.
WITH tallies AS (
    SELECT latest_run_id AS run_id, kind, state, n, s FROM earlier_state_totals
    UNION ALL
    SELECT run_id, kind, state, count(*), sum(outcome) FROM scored GROUP BY run_id, kind, state
),
by_state AS (
    SELECT runs.run_id, kind, state, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, max(tallies.run_id) AS latest_run_id
    FROM runs
    JOIN tallies ON tallies.run_id < runs.run_id
    GROUP BY runs.run_id, kind, state
),
by_kind AS (
    SELECT run_id, kind, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s FROM by_state GROUP BY run_id, kind
),
overall AS (
    SELECT run_id, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, max(latest_run_id) AS latest_run_id FROM by_state GROUP BY run_id
)
SELECT
    run_id, kind, state,
    coalesce(overall.n, 0) AS all_n, coalesce(overall.s, 0) AS all_s,
    coalesce(by_kind.n, 0) AS kind_n, coalesce(by_kind.s, 0) AS kind_s,
    coalesce(by_state.n, 0) AS state_n, coalesce(by_state.s, 0) AS state_s,
    overall.latest_run_id AS all_latest_run_id,
    by_state.latest_run_id AS state_latest_run_id
FROM (SELECT DISTINCT run_id, kind, state FROM windows)
LEFT JOIN overall USING (run_id)
LEFT JOIN by_kind USING (run_id, kind)
LEFT JOIN by_state USING (run_id, kind, state);
