-- One row per new capsule: the inputs that come from its subject's track, and from the rest of its kind in this run.
--
-- A capsule that is not the run's observation of its subject, nor a twin of that, is taken as a subject seen for the first time.
WITH kind_moves AS (
    SELECT run_id, kind, count(previous_state) AS n, count(*) FILTER (state = previous_state) AS s
    FROM tracks
    GROUP BY run_id, kind
)
SELECT
    capsule_key, capsule.run_id,
    track.previous_state,
    coalesce(track.tick, 1) AS observation_n,
    coalesce(track.tick - track.spell_tick + 1, 1) AS spell_n,
    (epoch_us(track.observed_at) - epoch_us(track.spell_at)) / 1e6 AS spell_seconds,
    (epoch_us(track.observed_at) - epoch_us(track.previous_at)) / 1e6 AS gap_seconds,
    coalesce(track.visits - 1, 0) AS subject_state_n,
    coalesce(track.stays, 0) AS subject_state_s,
    coalesce(10000 * track.same_3 // track.all_3, 10000) / 1e4 AS share_3,
    coalesce(10000 * track.same_10 // track.all_10, 10000) / 1e4 AS share_10,
    coalesce(10000 * track.same_50 // track.all_50, 10000) / 1e4 AS share_50,
    coalesce(10000 * track.changed_3 // track.all_3, 0) / 1e4 AS change_rate_3,
    coalesce(10000 * track.changed_10 // track.all_10, 0) / 1e4 AS change_rate_10,
    coalesce(10000 * track.changed_50 // track.all_50, 0) / 1e4 AS change_rate_50,
    coalesce(kind_moves.n, 0) - (own.previous_state IS NOT NULL)::INTEGER AS peer_n,
    coalesce(kind_moves.s, 0) - ((own.state = own.previous_state) IS TRUE)::INTEGER AS peer_s
FROM windows AS capsule
LEFT JOIN kind_moves USING (run_id, kind)
LEFT JOIN (SELECT subject_key, run_id, state, previous_state FROM tracks) AS own USING (subject_key, run_id)
LEFT JOIN tracks AS track
    ON track.subject_key = capsule.subject_key AND track.run_id = capsule.run_id
    AND track.state = capsule.state AND track.observed_at IS NOT DISTINCT FROM capsule.observed_at;
