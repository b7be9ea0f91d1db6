-- One row per list of predictors that any run so far had, with the first such run.
SELECT min(run_id) AS run_id, predictors
FROM (SELECT run_id, predictors FROM earlier_runs UNION ALL SELECT run_id, predictors FROM runs)
GROUP BY predictors;
