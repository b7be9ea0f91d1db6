-- The published prediction of each capsule that the known runs had.
CREATE VIEW store.known_published AS
SELECT capsule_key, probability, closes_at, meets_until
FROM store.reactions AS reaction
JOIN store.known_runs AS run ON run.run_id = reaction.run_id
JOIN store.predictions AS prediction ON prediction.prediction_key = reaction.prediction_key AND prediction.run_id = reaction.run_id;
