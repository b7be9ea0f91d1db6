-- One row per file and column with values: the type that they all look like, and an example of each reason
-- why it might change them. The caller fills in the rows of file, is_semicolons, place and cell.
WITH cells AS (
    SELECT
        file, place, cell,
        CASE
            WHEN regexp_full_match(cell, '0|-?[1-9]\d{0,17}') THEN 'whole'
            WHEN regexp_full_match(cell, '-?0\d+([.,]\d+)?') THEN 'padded'
            WHEN regexp_full_match(cell, '-?\d{19,}') THEN 'long'
            WHEN regexp_full_match(cell, '-?[1-9]\d{0,2},\d{3}') THEN 'comma or thousands'
            WHEN is_semicolons AND regexp_full_match(cell, '-?[1-9]\d{0,2}\.\d{3}') THEN 'point or thousands'
            WHEN regexp_full_match(cell, '\d+[eE]\d+') THEN 'code'
            WHEN regexp_full_match(cell, '-?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d+)?') THEN 'point'
            WHEN regexp_full_match(cell, '-?\d+,\d+') THEN 'comma'
            WHEN regexp_full_match(cell, '(?i)true|false') THEN 'truth'
            WHEN regexp_full_match(cell, '[^:]*[-/. ]\d{4}|\d{4}[-/.]\d\d?[-/.]\d\d?') THEN 'date'
            WHEN regexp_matches(cell, '[-/. ]\d{4}|\d{4}[-/.]\d\d?[-/.]') THEN if(regexp_matches(cell, ':\d\d\.\d{6}0*[1-9]'), 'fine time', 'time')
            WHEN cell_value(cell) IS NOT NULL THEN 'word'
        END AS look
    FROM (%s)
),
columns AS (
    SELECT file, place, list(look) AS looks, map(list(look), list(example)) AS examples
    FROM (SELECT file, place, look, min(cell[:40]) AS example FROM cells WHERE look IS NOT NULL GROUP BY ALL)
    GROUP BY file, place
)
SELECT
    place,
    CASE
        WHEN looks = ['truth'] THEN 'BOOLEAN'
        WHEN looks = ['whole'] THEN 'BIGINT'
        WHEN looks <@ ['whole', 'padded', 'long', 'code', 'point', 'point or thousands'] THEN 'DOUBLE'
        WHEN looks <@ ['whole', 'padded', 'long', 'comma', 'comma or thousands'] THEN 'DOUBLE'
        WHEN looks = ['date'] THEN 'DATE'
        WHEN looks <@ ['date', 'time', 'fine time'] THEN 'TIMESTAMPTZ'
        ELSE 'VARCHAR'
    END AS fits,
    fits = 'DOUBLE' AND looks && ['comma', 'comma or thousands'] AS has_commas,
    examples['padded'] AS padded,
    examples['long'] AS long,
    examples['fine time'] AS fine,
    -- 12e3 and 1,234 are what they seem only if another value shows it.
    CASE WHEN NOT looks && ['point'] THEN examples['code'] END AS code,
    CASE WHEN NOT looks && ['point', 'comma'] THEN coalesce(examples['comma or thousands'], examples['point or thousands']) END AS grouped
FROM columns
ORDER BY file, place
