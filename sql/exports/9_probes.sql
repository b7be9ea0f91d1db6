-- One row per probe of an agent card since the run before. The frozen reaction stays as it was.
--
--   day: The UTC date of the first run after the probe.
--   cutoff: That run's cutoff.
SELECT utc_date(cutoff) AS day, cutoff, probes.* EXCLUDE (run_id, evidence)
FROM probes
JOIN store.runs USING (run_id)
WHERE run_id >= stretch().first_run AND capsule_id IN (SELECT capsule_id FROM store.probes WHERE batch_root IN (FROM store.shown))
ORDER BY day, capsule_id, probed_at, result
