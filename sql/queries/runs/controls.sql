-- The controls of the new capsules. The Go function that computes them can only give text, in which chr(31) parts the fields.
SELECT
    capsule_key, run_id, field[1] AS integrity_control, field[2] AS negative_control, nullif(field[3], '') AS reason,
    nullif(field[4], '') AS path, nullif(field[5], '') AS old_value, nullif(field[6], '') AS new_value, nullif(field[7], '') AS state,
    field[8] AS sentence, field[9] = 'true' AS is_checked
FROM (
    SELECT capsule_key, run_id, string_split(%s(capsule_id, body), chr(31)) AS field
    FROM capsules
    JOIN (SELECT capsule_key, run_id FROM arrivals WHERE is_new) USING (capsule_key)
)
