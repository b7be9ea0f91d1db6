SELECT
    capsule_key, capsule.run_id, previous_state, coalesce(tick, 1) AS observation_n, coalesce(tick - spell_tick + 1, 1) AS spell_n,
    trunc(epoch(track.observed_at - spell_at)) AS spell_seconds, epoch(track.observed_at - spell_at) - spell_seconds AS spell_fraction,
    trunc(epoch(track.observed_at - previous_at)) AS gap_seconds, epoch(track.observed_at - previous_at) - gap_seconds AS gap_fraction,
    coalesce(visits - 1, 0) AS subject_state_n, coalesce(stays, 0) AS subject_state_s,
    coalesce(floor(1e4 * same_3 / all_3) / 1e4, 1) AS share_3, coalesce(floor(1e4 * changed_3 / all_3) / 1e4, 0) AS change_rate_3,
    coalesce(floor(1e4 * same_10 / all_10) / 1e4, 1) AS share_10, coalesce(floor(1e4 * changed_10 / all_10) / 1e4, 0) AS change_rate_10,
    coalesce(floor(1e4 * same_50 / all_50) / 1e4, 1) AS share_50, coalesce(floor(1e4 * changed_50 / all_50) / 1e4, 0) AS change_rate_50,
    peer_n, peer_s
FROM store.known_statuses AS capsule
LEFT JOIN plain_tracks AS track
    ON (track.subject_key, track.run_id, track.state, track.observed_at) IS NOT DISTINCT FROM (capsule.subject_key, capsule.run_id, capsule.state, capsule.observed_at)
CROSS JOIN LATERAL (
    SELECT count(peer.previous_state) AS peer_n, count(*) FILTER (peer.state = peer.previous_state) AS peer_s
    FROM plain_observations AS peer
    WHERE peer.run_id = capsule.run_id AND peer.kind = capsule.kind AND peer.subject_key <> capsule.subject_key
);
