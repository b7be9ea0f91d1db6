-- One row per probe of an agent card since the run before. The frozen reaction stays as it was.
--
--   day: The UTC date of the first run after the probe.
--   cutoff: That run's cutoff.
SELECT getvariable('day') AS day, cutoff, capsule_id, probed_at, is_live, result, reason, counterfactual
FROM store.probes
JOIN store.runs USING (run_id)
WHERE run_id BETWEEN getvariable('first_run') AND getvariable('last_run') AND batch_root IN (FROM store.shown)
ORDER BY capsule_id, probed_at, result
