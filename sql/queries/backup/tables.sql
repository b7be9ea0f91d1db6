-- The tables that hold what users brought, each as schema.table.
SELECT schema_name || '.' || table_name AS name
FROM duckdb_tables()
WHERE database_name = current_database() AND schema_name IN ('imports', 'forecast', 'trust')
ORDER BY name
