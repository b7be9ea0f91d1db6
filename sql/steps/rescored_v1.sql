-- One row per prediction scored on a day that these runs touch, by them or by an earlier run of that day.
WITH days AS (
    SELECT run_id, utc_date_v1(cutoff) AS day FROM span
),
earlier_runs AS (
    SELECT run_id, utc_date_v1(cutoff) AS day
    FROM store.runs
    WHERE run_id < (SELECT min(run_id) FROM span) AND utc_date_v1(cutoff) = (SELECT min(day) FROM days)
),
earlier AS (
    SELECT capsule_key, day, outcome FROM store.outcomes JOIN earlier_runs USING (run_id) WHERE status = 'scored'
)
SELECT day, subject_key, prediction_key, outcome FROM store.reactions JOIN earlier USING (capsule_key)
UNION ALL
SELECT day, subject_key, prediction_key, outcome FROM scored_v1 JOIN days USING (run_id);
