-- One row per capsule: a baseline that knows nothing.
SELECT capsule_id, 0.5 AS probability
FROM prediction_inputs;
