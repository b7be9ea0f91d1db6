-- One row per capsule: how often its kind has stayed in this state, borrowing from the kind and from all kinds.
SELECT
    capsule_id,
    coalesce(
        stand_in_v1(stand_in_s, stand_in_n),
        climatology_v1(state_s, state_n, kind_s, kind_n, all_s, all_n)
    ) AS probability
FROM prediction_inputs;
