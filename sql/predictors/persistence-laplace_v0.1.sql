-- One row per capsule: how often its kind has stayed in this state, by Laplace's rule.
SELECT
    capsule_id,
    coalesce(stand_in_v1(stand_in_s, stand_in_n), shrink_v1(state_s, state_n, 0.5, 2)) AS probability
FROM prediction_inputs;
