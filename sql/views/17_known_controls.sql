-- The stored controls, with their detail taken apart.
CREATE VIEW store.known_controls AS
SELECT
    capsule_key, run_id, integrity_control, negative_control,
    nullif(field[1], '') AS control_reason,
    {
        'path': nullif(field[2], ''),
        'old_value': nullif(field[3], ''),
        'new_value': nullif(field[4], ''),
        'state': nullif(field[5], ''),
        'sentence': field[6],
        'is_checked': field[7] = 'true'
    } AS counterfactual
FROM (SELECT *, string_split(detail, chr(31)) AS field FROM store.controls);
