-- The scored capsules, in the shape of an imported set. The published series only repeats other predictors.
CREATE VIEW store.capsule_forecasts AS
SELECT 'capsules' AS forecast_set, capsule_id AS question_id, predictor, probability, cutoff AS forecast_at, scored_at AS resolved_at, outcome
FROM main.scores
WHERE predictor <> 'published';
