-- A control that cannot fail: verification accepted a tampered copy, or can_fail rests on no checked change.
SELECT run_id, capsule_key, 'a tampered copy was not rejected' AS detail
FROM audited_controls
WHERE integrity_control = 'not_rejected'
UNION ALL
SELECT run_id, capsule_key, 'can_fail, but no checked change gives another state'
FROM store.controls
WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
    AND negative_control = 'can_fail' AND NOT ends_with(detail, chr(31) || 'true');
