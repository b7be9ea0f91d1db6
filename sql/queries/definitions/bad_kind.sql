-- The first mistake in the list of kinds called $1, in words. It takes that list's macro, and a query for the owner of each kind.
WITH listed AS (
    SELECT
        row_number() OVER () AS place, coalesce(kind::VARCHAR, '') AS kind, facet::VARCHAR AS facet,
        period_days::DOUBLE AS period_days, window_days::DOUBLE AS window_days
    FROM %s()
),
judged AS (
    SELECT place, CASE
        WHEN NOT regexp_full_match(kind, '[^\pC\pZ]+') OR strlen(kind) > 200
            THEN format('found the kind {}, wanted a name without spaces, such as measurement.tool_drift', to_json(kind))
        WHEN NOT regexp_full_match(facet, '[A-Za-z_][A-Za-z0-9_-]{0,99}')
            THEN format('found the facet {}, wanted NULL or the plain name of a member of the claim, such as dimension', to_json(facet))
        WHEN (period_days IS NULL) <> (window_days IS NULL)
            THEN format('found only one of period_days and window_days for {}, wanted both or neither', kind)
        WHEN period_days NOT BETWEEN 0 AND 16 OR period_days <> trunc(period_days)
            THEN format('found period_days {:g}, wanted a whole number from 0 to 16: no prediction is scored later than that', period_days)
        WHEN window_days NOT BETWEEN 1 AND 365 OR window_days <> trunc(window_days)
            THEN format('found window_days {:g}, wanted a whole number from 1 to 365', window_days)
        WHEN place > min(place) OVER (PARTITION BY kind)
            THEN format('found {} twice, wanted one row for each kind', kind)
        ELSE kind || ' is defined by ' || owner || '; to change it, add a later version of that'
    END AS mistake
    FROM listed
    LEFT JOIN (FROM (%s) WHERE owner <> $1) USING (kind)
)
SELECT 'row ' || place || ': ' || mistake FROM judged WHERE mistake IS NOT NULL ORDER BY place LIMIT 1
