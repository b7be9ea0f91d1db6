-- One row per capsule that has arrived in a run: its published prediction and its controls, frozen.
--
--   predictor: The predictor whose probability is published.
--   basis: The groups and counts that the probability rests on.
--   latest_outcome_at: When the latest outcome that the predictor could count was scored; null for none.
--   integrity_control: rejected if a copy with one digit changed fails verification, as it must; not_rejected is a
--     fault; not_applicable without a digest to change.
--   negative_control: can_fail if the state follows from the capsule's own fields and changes with them; otherwise
--     scheduled, not_applicable or mirror_gap (our gap, not a finding).
--   control_reason: Why the negative control is not can_fail; null if it is.
--   counterfactual: The smallest change that flips the state: path, old_value, new_value, state, sentence, and
--     is_checked if it was really applied.
CREATE VIEW reactions AS
SELECT
    capsule_id, batch_root, forecast.kind, forecast.run_id, forecast.cutoff, predictor, probability,
    store.basis_of(predictor, all_s, all_n, kind_s, kind_n, state_s, state_n, subject_s, subject_n, stand_in_s, stand_in_n) AS basis,
    latest.cutoff AS latest_outcome_at,
    opens_at, closes_at, integrity_control, negative_control, control_reason, counterfactual, timeline_id
FROM store.known_forecasts AS forecast
JOIN store.batches USING (batch_key)
JOIN store.known_controls USING (capsule_key)
LEFT JOIN store.runs AS latest ON latest.run_id = latest_outcome_run_id;
