-- The row of a first run, in which all that can be null is null.
INSERT INTO first_inputs BY NAME
SELECT
    sha256('') AS capsule_id, TIMESTAMPTZ '2026-01-01 00:00:00+00' AS cutoff, 'measurement.new_kind' AS kind, 'new-subject' AS subject_id,
    md5('') AS timeline_id, 'NEW_STATE' AS state,
    0 AS all_n, 0 AS all_s, 0 AS kind_n, 0 AS kind_s, 0 AS state_n, 0 AS state_s, 0 AS subject_n, 0 AS subject_s,
    1 AS observation_n, 1 AS spell_n, 0 AS subject_state_n, 0 AS subject_state_s, 0 AS peer_n, 0 AS peer_s,
    1 AS share_3, 1 AS share_10, 1 AS share_50, 0 AS change_rate_3, 0 AS change_rate_10, 0 AS change_rate_50
