-- One row per public view of the catalogue ?, with its columns and all their comments.
SELECT
    view_name AS name,
    any_value(views.comment) AS comment,
    list({'name': column_name, 'type': replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ'), 'comment': columns.comment} ORDER BY column_index) AS columns
FROM duckdb_views() AS views
JOIN duckdb_columns() AS columns ON table_oid = view_oid AND columns.database_name = views.database_name
WHERE views.database_name = ? AND views.schema_name = 'main'
GROUP BY view_name
ORDER BY view_name
