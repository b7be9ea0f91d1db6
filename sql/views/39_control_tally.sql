-- One row per run, kind, control and result.
--
--   cutoff: The run's cutoff.
--   control: integrity_control or negative_control.
--   result: The control's result, as in reactions.
--   n: The number of capsules with that result.
CREATE VIEW control_tally AS
SELECT run_id, cutoff, kind, control, result, n
FROM store.control_tallies
JOIN store.known_runs USING (run_id);
