-- What tells one table's content from another's: its columns and a sum over its rows. The caller fills in the query.
SELECT
    (SELECT list(column_name || ' ' || column_type) FROM (DESCRIBE %[1]s))::VARCHAR
    || (SELECT coalesce(sum(hash(row(*COLUMNS(*)))), 0) FROM (%[1]s))::VARCHAR
