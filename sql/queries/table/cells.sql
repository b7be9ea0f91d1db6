-- How a cell is read. Each macro gives NULL for what it cannot read.

-- Few cells have space around them, and trimming is slow, so look at the first and last characters. An empty cell has the code 0.
CREATE OR REPLACE TEMP MACRO cell_text(cell) AS
CASE
    WHEN ascii(cell::VARCHAR) NOT IN (0, 9, 10, 32, 160) AND ascii((cell::VARCHAR)[-1]) NOT IN (9, 10, 32, 160) THEN cell::VARCHAR
    ELSE nullif(trim(cell::VARCHAR, ' ' || chr(9) || chr(10) || chr(160)), '')
END;

CREATE OR REPLACE TEMP MACRO cell_value(cell) AS
CASE WHEN NOT regexp_matches(cell::VARCHAR, '(?i)^\s*(#?n/?a|nan|null|none|\\N|[-–—.])\s*$') THEN cell_text(cell) END;

-- Only text beyond ASCII can be typed in two ways that look alike.
CREATE OR REPLACE TEMP MACRO cell_label(cell) AS
CASE
    WHEN strlen(cell::VARCHAR) = length(cell::VARCHAR) THEN cell_text(cell)
    ELSE cell_text(nfc_normalize(regexp_replace(regexp_replace(cell::VARCHAR, '[\x{200b}\x{feff}]', '', 'g'), '\p{Zs}', ' ', 'g')))
END;

-- For a column that is known to hold only numbers and marks of a missing value. It is short, since a table may have thousands.
CREATE OR REPLACE TEMP MACRO cell_number(cell) AS
CASE WHEN regexp_matches(cell, '\d') THEN replace(cell, ',', '.') END;

-- For numbers no larger than 1, in which a comma can only be the decimal mark. A percentage moves
-- the point instead of dividing, so that 0.7% is the very same double as 0.007.
CREATE OR REPLACE TEMP MACRO cell_fraction(cell) AS
coalesce(
    nullif(try_cast(cell::VARCHAR AS DOUBLE), 'nan'::DOUBLE),
    try_cast(regexp_replace(translate(cell_value(cell), ',−', '.-'), '[\s\x{a0}\x{202f}]*%$', 'e-2') AS DOUBLE)
);

CREATE OR REPLACE TEMP MACRO cell_percentage(cell) AS
coalesce(cell_fraction(rtrim(cell_value(cell), '%') || '%'), cell_fraction(cell) / 100);

CREATE OR REPLACE TEMP MACRO cell_truth(cell) AS
CASE
    WHEN cell::VARCHAR = '1' THEN true
    WHEN cell::VARCHAR = '0' THEN false
    WHEN lower(cell_text(cell)) IN ('true', 'yes', 't', 'y') OR cell_fraction(cell) = 1 THEN true
    WHEN lower(cell_text(cell)) IN ('false', 'no', 'f', 'n') OR cell_fraction(cell) = 0 THEN false
END;

-- Dates that begin with a day and a month in figures, in either order, and end with a whole year.
CREATE OR REPLACE TEMP MACRO cell_figure(text, place) AS
try_cast(regexp_extract(text, '^(\d\d?)[-/](\d\d?)[-/]\d{4}\b', place) AS INTEGER);

CREATE OR REPLACE TEMP MACRO cell_date(text, is_day_first) AS
CASE
    WHEN regexp_matches(text, '^\d{8}$') THEN try_strptime(text, '%Y%m%d')
    WHEN regexp_matches(text, '^\d{4}\D') THEN try_strptime(translate(text, '/.', '--'), '%Y-%m-%d')
    WHEN NOT regexp_matches(text, '\D\d{4}$') THEN NULL
    WHEN cell_figure(text, 1) IS NULL THEN try_strptime(replace(text, ',', ''), ['%d.%m.%Y', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d %Y', '%B %d %Y'])
    WHEN is_day_first THEN try_strptime(replace(text, '/', '-'), '%d-%m-%Y')
    ELSE try_strptime(replace(text, '/', '-'), '%m-%d-%Y')
END::DATE;

CREATE OR REPLACE TEMP MACRO cell_clock(text) AS
CASE
    WHEN text = '' THEN '00:00:00'::TIME
    WHEN regexp_matches(text, '(?i)m$') THEN try_strptime(upper(replace(text, ' ', '')), ['%I:%M:%S%p', '%I:%M%p'])::TIME
    ELSE try_cast(text AS TIME)
END;

-- Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their digits for 1973 to 2286.
-- What could as well be 2026021314 or 202602131405 is not taken for one.
CREATE OR REPLACE TEMP MACRO cell_is_epoch(text) AS
regexp_matches(text, '^[1-9]\d{8}\d?(\d{3}){0,3}(\.\d+)?$') AND NOT regexp_matches(text, '^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d(\d\d)?$');

CREATE OR REPLACE TEMP MACRO cell_epoch(text) AS
make_timestamptz((replace(text, '.', '') || '000000')[:16 - (strlen(split_part(text, '.', 1)) % 3 = 0)::INTEGER]::BIGINT);

CREATE OR REPLACE TEMP MACRO cell_is_date(cell) AS NOT contains(cell::VARCHAR, ':') AND NOT cell_is_epoch(cell_text(cell));

CREATE OR REPLACE TEMP MACRO cell_is_iso(text) AS
regexp_matches(text, '^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:?\d\d)?)?)?$');

-- A time without a zone is in the connection's, which is UTC unless the user named another.
CREATE OR REPLACE TEMP MACRO cell_time(text, is_day_first) AS
CASE
    WHEN cell_is_iso(text) THEN try_cast(text AS TIMESTAMPTZ)
    WHEN cell_is_epoch(text) THEN cell_epoch(text)
    ELSE [
        try_cast((cell_date(part.day, is_day_first) + cell_clock(part.clock))::VARCHAR || CASE WHEN part.zone = '' AND part.utc <> '' THEN 'Z' ELSE part.zone END AS TIMESTAMPTZ)
        FOR part IN [regexp_extract(
            text,
            '(?i)^(.*?)(?:(?:T|,? +)(\d\d?:\d\d?(?::\d\d?(?:\.\d+)?)?(?: ?[ap]m)?) ?(Z|UTC|GMT)?([-+]\d\d(?::?\d\d)?)?)?$',
            ['day', 'clock', 'utc', 'zone']
        )]
    ][1]
END
