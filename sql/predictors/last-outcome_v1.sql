-- One row per capsule: a baseline that is certain its subject's latest outcome will repeat.
SELECT capsule_id, coalesce(last_outcome, shrink_v1(kind_s, kind_n, 0.5, 2)) AS probability
FROM prediction_inputs;
