-- The columns of a table with one row, as text, but for counts.
SELECT name, coalesce(value, 'null') AS value
FROM (SELECT unnest([UNPACK(alias(COLUMNS(*)))]) AS name, unnest([UNPACK(COLUMNS(*)::VARCHAR)]) AS value FROM query_table(?))
WHERE starts_with(value, '{''n'': ') IS NOT TRUE
