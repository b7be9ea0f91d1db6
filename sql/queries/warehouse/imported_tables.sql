-- One row per imported table of the catalogue ?, with where it came from, and its columns.
WITH origins AS (
    SELECT name AS table_name, string_agg(DISTINCT source, ', ' ORDER BY source) AS sources
    FROM (FROM store.imports QUALIFY imported_at = max(imported_at) OVER (PARTITION BY name))
    GROUP BY table_name
)
SELECT
    'imports.' || tables.table_name AS name,
    concat('A table of your own', ', last imported from ' || any_value(sources), '.') AS comment,
    list({'name': column_name, 'type': replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ'), 'comment': columns.comment} ORDER BY column_index) AS columns
FROM duckdb_tables() AS tables
JOIN duckdb_columns() AS columns USING (database_name, table_oid)
LEFT JOIN origins ON origins.table_name = tables.table_name
WHERE database_name = ? AND tables.schema_name = 'imports'
GROUP BY name
ORDER BY name
