-- One row per capsule: its published prediction and its controls, as frozen that day.
--
--   is_shown: False if the subject is withheld; its name, state, basis, negative control and counterfactual are then null.
SELECT
    getvariable('day') AS day, capsule_id, batch_root, kind, is_shown, subject_id, facet, state, observed_at,
    run_id, cutoff, predictor, probability, basis, latest_outcome_at, opens_at, closes_at,
    integrity_control, negative_control, control_reason, counterfactual
FROM frozen
