-- One row per predictor of these runs, call of counts and group: its units after the latest run that touched it.
SELECT predictor, call, key, run_id, n_units, s_units, brier_units
FROM group_sums
QUALIFY run_id = max(run_id) OVER (PARTITION BY predictor, call, key)
UNION ALL
FROM earlier_count_totals
SEMI JOIN counting_predictors USING (predictor)
ANTI JOIN group_sums USING (predictor, call, key);
