-- One row per subject and state that it has been in: its track at the latest such observation.
SELECT * EXCLUDE (run_id, kind, previous_state, previous_at)
FROM tracks
SEMI JOIN (SELECT subject_key, max(tick) AS tick FROM tracks GROUP BY subject_key, state) USING (subject_key, tick)
UNION ALL BY NAME
FROM earlier_track_totals ANTI JOIN tracks USING (subject_key, state)
ORDER BY subject_key;
