-- A control that cannot fail: verification accepted a tampered copy, or can_fail rests on no checked change.
SELECT run_id, capsule_key, 'a tampered copy was not rejected' AS detail
FROM controls
WHERE integrity_control = 'not_rejected'
UNION ALL
SELECT run_id, capsule_key, 'can_fail, but no checked change gives another state'
FROM controls
WHERE negative_control = 'can_fail' AND NOT is_checked;
