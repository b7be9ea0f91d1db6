-- One row per predictor and list of probabilities that was scored on the days of these runs.
WITH runs AS (
    SELECT run_id, predictors FROM store.runs WHERE run_id < (SELECT min(run_id) FROM span)
    UNION ALL
    SELECT run_id, predictors FROM span
),
needed AS (
    FROM (
        FROM store.predictions WHERE run_id < (SELECT min(run_id) FROM span)
        UNION ALL BY NAME
        FROM predictions_v1
    )
    SEMI JOIN (SELECT DISTINCT prediction_key FROM rescored_v1) USING (prediction_key)
)
FROM answers_of_v1('needed', 'runs');
