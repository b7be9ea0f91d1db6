-- The columns of a query with one row, as text, but for those of the second query, and counts.
SELECT name, value
FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, 'null') FROM (%s)) UNPIVOT (value FOR name IN (COLUMNS(*)))
WHERE NOT starts_with(value, '{''n'': ') AND NOT list_contains((SELECT list(column_name) FROM (DESCRIBE %s)), name)
