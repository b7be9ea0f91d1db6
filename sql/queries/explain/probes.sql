-- One row per known probe of the capsule with id ?.
SELECT probed_at, result, reason
FROM store.probes
WHERE capsule_id = ? AND (getvariable('as_of') IS NULL OR run_id IN (SELECT run_id FROM store.known_runs))
ORDER BY probed_at
