-- One row per new capsule: the counts known at its cutoff, from outcomes of earlier runs only.
WITH tallies AS (
    SELECT run_id, kind, state, n, s FROM store.state_tallies WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT run_id, kind, state, n, s FROM state_tallies_v1
),
-- One row per run, kind and state with anything scored before that run.
by_state AS (
    SELECT span.run_id, kind, state, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, max(tallies.run_id) AS latest_run_id
    FROM span
    JOIN tallies ON tallies.run_id < span.run_id
    GROUP BY span.run_id, kind, state
),
by_kind AS (
    SELECT run_id, kind, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s FROM by_state GROUP BY run_id, kind
),
overall AS (
    SELECT run_id, sum(n)::BIGINT AS n, sum(s)::BIGINT AS s, max(latest_run_id) AS latest_run_id FROM by_state GROUP BY run_id
),
groups AS (
    SELECT
        run_id, kind, state,
        coalesce(overall.n, 0) AS all_n, coalesce(overall.s, 0) AS all_s,
        coalesce(by_kind.n, 0) AS kind_n, coalesce(by_kind.s, 0) AS kind_s,
        coalesce(by_state.n, 0) AS state_n, coalesce(by_state.s, 0) AS state_s,
        overall.latest_run_id AS all_latest_run_id,
        by_state.latest_run_id AS state_latest_run_id,
        kind = 'measurement.contract_parity' AND state IN ('CONSISTENT', 'INCONSISTENT') AND kind_n = 0 AS takes_stand_in,
        CASE WHEN takes_stand_in THEN span.stand_in_n END AS stand_in_n,
        CASE WHEN takes_stand_in THEN span.stand_in_s END AS stand_in_s
    FROM (SELECT DISTINCT run_id, kind, state FROM windows_v1)
    JOIN span USING (run_id)
    LEFT JOIN overall USING (run_id)
    LEFT JOIN by_kind USING (run_id, kind)
    LEFT JOIN by_state USING (run_id, kind, state)
)
SELECT
    capsule_key, capsule.run_id, capsule.subject_key, opens_at, closes_at, all_latest_run_id, state_latest_run_id,
    capsule.cutoff, capsule.kind, capsule.state, capsule.observed_at,
    all_n, all_s, kind_n, kind_s, state_n, state_s,
    coalesce(counts.n, carried.n, 0) AS subject_n,
    coalesce(counts.s, carried.s, 0) AS subject_s,
    coalesce(counts.last_outcome, carried.last_outcome) AS last_outcome,
    stand_in_n, stand_in_s
FROM windows_v1 AS capsule
JOIN groups USING (run_id, kind, state)
LEFT JOIN carried_subject_totals AS carried USING (subject_key)
LEFT JOIN subject_counts_v1 AS counts
    ON counts.subject_key = capsule.subject_key
    AND capsule.run_id > counts.run_id
    AND capsule.run_id <= coalesce(counts.next_run_id, 2147483647);
