-- One row per field in which two JSON texts differ. An empty object or array is a field too.
CREATE MACRO store.body_diff(old_body, new_body) AS TABLE
SELECT path, old_value, new_value
FROM (
    SELECT
        node.fullkey AS path,
        any_value(node.value::VARCHAR) FILTER (is_old_side) AS old_value,
        any_value(node.value::VARCHAR) FILTER (NOT is_old_side) AS new_value
    FROM (SELECT true AS is_old_side, old_body AS side_text UNION ALL SELECT false, new_body), json_tree(side_text) AS node
    WHERE node.type NOT IN ('OBJECT', 'ARRAY') OR node.value::VARCHAR IN ('{}', '[]')
    GROUP BY node.fullkey
)
WHERE old_value IS DISTINCT FROM new_value;
