-- The functions that the query ? calls, and that the warehouse itself defines.
SELECT lower(unnest(json_extract_string(json_serialize_sql(?::VARCHAR), '$..function_name'))) AS name
INTERSECT
SELECT lower(function_name) FROM duckdb_functions() WHERE database_name = current_database()
ORDER BY name
