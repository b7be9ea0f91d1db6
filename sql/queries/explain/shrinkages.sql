-- One row per call that was traced, from the list ? of their arguments as text.
SELECT call[2] AS "group", call[3]::DOUBLE AS s, call[4]::DOUBLE AS n, call[1]::DOUBLE AS prior, call[5]::DOUBLE AS weight, untraced(s, n, prior, weight) AS value
FROM unnest(?::VARCHAR[][]) WITH ORDINALITY AS calls (call, place)
ORDER BY place
