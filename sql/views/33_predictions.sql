-- One row per capsule and predictor, baselines included.
--
--   predictor: The predictor's name and version.
CREATE VIEW predictions AS
SELECT capsule_id, kind, unnest(predictors) AS predictor, unnest(probabilities) AS probability, cutoff, timeline_id
FROM store.known_forecasts;
