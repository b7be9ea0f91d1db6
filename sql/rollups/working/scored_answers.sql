-- One row per predictor and list of probabilities that was scored on the days of these runs.
WITH all_runs AS (
    SELECT run_id, predictors FROM earlier_runs UNION ALL SELECT run_id, predictors FROM runs
),
needed AS (
    FROM (FROM earlier_predictions UNION ALL BY NAME FROM predictions)
    SEMI JOIN (SELECT DISTINCT prediction_key FROM rescored) USING (prediction_key)
)
FROM answers_of('needed', 'all_runs');
