-- One row per run, predictor, call of counts and group that the run asked about or scored: the counts that it was given.
SELECT run_id, predictor, call, key, n, s, brier
FROM group_sums
ORDER BY run_id;
