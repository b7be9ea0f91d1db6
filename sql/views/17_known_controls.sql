-- The stored controls, with each counterfactual as one value.
CREATE VIEW store.known_controls AS
SELECT
    capsule_key, run_id, integrity_control, negative_control, reason AS control_reason,
    {'path': path, 'old_value': old_value, 'new_value': new_value, 'state': state, 'sentence': sentence, 'is_checked': is_checked} AS counterfactual
FROM store.controls;
