-- One row per run, kind, control and result.
--
--   cutoff: The run's cutoff.
--   control: integrity_control or negative_control.
--   result: The control's result, as in reactions.
--   n: The number of capsules with that result.
CREATE VIEW control_tally AS
SELECT run_id, cutoff, kind, control, result, sum(n)::BIGINT AS n
FROM rollup.control_tallies
JOIN store.known_runs USING (run_id)
JOIN store.batches USING (batch_key)
GROUP BY run_id, cutoff, kind, control, result;
