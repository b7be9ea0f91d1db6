-- One row per column of numbers, with an example of each way in which DOUBLE would change it. The caller
-- fills in the rows of place and cell, and the function that gives back a number with too many digits.
WITH numbers AS (
    SELECT place, text, text::DOUBLE AS value, nullif(strlen(regexp_extract(text, '\.(\d+)$', 1)), 0) AS decimals
    FROM (SELECT DISTINCT place, cell_number(cell) AS text FROM (%s))
    WHERE text IS NOT NULL
),
merged AS (
    SELECT place, min(text) AS merges, max(text) AS merged
    FROM numbers
    GROUP BY place, value, signbit(value)
    HAVING count(*) > 1
    QUALIFY merges = min(merges) OVER (PARTITION BY place)
),
changed AS (
    SELECT
        place,
        max(CASE WHEN strlen(text) > 15 OR decimals IS NULL THEN $inexact(text) END)[:40] AS inexact,
        -- Beside 2.75 the zero of 2.50 is padding, but beside 1.9 that of 1.10 may be a version's.
        CASE WHEN min(decimals) < max(decimals) THEN min(text) FILTER (decimals > 1 AND suffix(text, '0')) END AS zero
    FROM numbers
    GROUP BY place
)
FROM changed LEFT JOIN merged USING (place)
