-- One row per capsule that the known runs predicted from: its reaction, and every predictor's probability.
CREATE VIEW store.known_forecasts AS
SELECT capsule_id, batch_key, kind, reaction.*, timeline_id, cutoff, recorded_at, predictor, probability, predictors, probabilities
FROM store.reactions AS reaction
JOIN store.known_runs USING (run_id)
JOIN (SELECT subject_key, timeline_id FROM store.timelines) USING (subject_key)
JOIN store.predictions USING (prediction_key)
JOIN store.capsules USING (capsule_key);
