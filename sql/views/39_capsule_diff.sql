-- One row per field that differs between two capsules: its JSON path, and both values as JSON, or null where it is absent.
CREATE MACRO capsule_diff(old_id, new_id) AS TABLE
-- A caller's columns, such as capsule_id, would be taken for those of the same name in here.
WITH stored AS NOT MATERIALIZED (
    SELECT capsule_id AS stored_id, body AS stored_body FROM store.known_capsules
),
pair AS (
    SELECT
        (SELECT stored_body FROM stored WHERE stored_id = old_id) AS old_text,
        (SELECT stored_body FROM stored WHERE stored_id = new_id) AS new_text
    WHERE old_id IS NOT NULL AND new_id IS NOT NULL
)
SELECT path, old_value, new_value
FROM pair, store.body_diff(
    coalesce(old_text, error('there is no capsule with the id ' || old_id)),
    coalesce(new_text, error('there is no capsule with the id ' || new_id))
)
ORDER BY path;
