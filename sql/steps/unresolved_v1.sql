-- One row per prediction that these runs could resolve: their own, and those still waiting from the days before.
WITH recent_runs AS (
    SELECT run_id, cutoff
    FROM store.runs
    WHERE run_id < (SELECT min(run_id) FROM span) AND last_meeting_v1(cutoff) >= (SELECT min(cutoff) FROM span)
),
resolved AS (
    SELECT capsule_key FROM store.outcomes SEMI JOIN recent_runs USING (run_id)
),
waiting AS (
    SELECT capsule_key, run_id, cutoff, subject_key, state, observed_at, opens_at, closes_at
    FROM store.reactions
    JOIN recent_runs USING (run_id)
    ANTI JOIN resolved USING (capsule_key)
    UNION ALL
    SELECT capsule_key, run_id, cutoff, subject_key, state, observed_at, opens_at, closes_at
    FROM windows_v1
    WHERE status IS NULL
)
SELECT *, last_meeting_v1(cutoff) AS last_meeting_at
FROM waiting;
