-- One row per predictor and list of probabilities that was scored on the days of these runs.
WITH needed AS MATERIALIZED (
    FROM (FROM earlier_predictions UNION ALL BY NAME FROM predictions)
    SEMI JOIN (SELECT DISTINCT prediction_key FROM rescored) USING (prediction_key)
),
their_runs AS (
    FROM rosters
    UNION
    FROM (SELECT run_id, predictors FROM earlier_runs UNION ALL SELECT run_id, predictors FROM runs) SEMI JOIN needed USING (run_id)
)
FROM answers_of('needed', 'their_runs');
