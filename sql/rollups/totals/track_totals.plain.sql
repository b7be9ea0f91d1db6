SELECT * EXCLUDE (run_id, kind, previous_state, previous_at)
FROM plain_tracks
QUALIFY tick = max(tick) OVER (PARTITION BY subject_key, state);
