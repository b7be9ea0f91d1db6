-- Pairs each given name that is not held with the held one that it stands for: 1.0 with 1, or a name with a
-- no-break space with the plain one. Names that either side tells apart stay apart.
CREATE OR REPLACE TEMP MACRO held_spellings(given_names, held_names) AS TABLE
WITH names AS (
    SELECT unnest(given_names) AS name, false AS is_held
    UNION ALL
    SELECT unnest(held_names), true
)
SELECT min(name) FILTER (NOT is_held) AS given, min(name) FILTER (is_held) AS held
FROM names
GROUP BY [regexp_replace(part, '^(-?\d+)\.0$', '\1') FOR part IN string_split(cell_label(name), '|')]
HAVING count(*) = 2 AND given <> held
