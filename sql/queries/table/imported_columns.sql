-- The columns of the given table in the schema imports, in order.
SELECT column_name AS name, replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type
FROM duckdb_columns() WHERE database_name = current_database() AND schema_name = 'imports' AND table_name = ?
ORDER BY column_index
