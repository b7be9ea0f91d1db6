-- One row per capsule: a baseline that knows only how often its kind has stayed as it was.
SELECT capsule_id, shrink_v1(kind_s, kind_n, 0.5, 2) AS probability
FROM prediction_inputs;
