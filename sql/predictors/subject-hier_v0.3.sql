-- One row per capsule: how often its own subject has stayed as it was, shrunk towards climatology.
SELECT
    capsule_id,
    shrink_v1(
        subject_s,
        subject_n,
        coalesce(stand_in_v1(stand_in_s, stand_in_n), climatology_v1(state_s, state_n, kind_s, kind_n, all_s, all_n)),
        10
    ) AS probability
FROM prediction_inputs;
