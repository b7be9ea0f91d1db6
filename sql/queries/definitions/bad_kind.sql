-- The first mistake in the list of kinds called $1, in words. It takes that list's macro, and a query for the owner of each kind.
WITH listed AS (
    SELECT
        row_number() OVER () AS place, coalesce(kind::VARCHAR, '') AS kind, facet::VARCHAR AS facet,
        period_days::DOUBLE AS period_days, window_days::DOUBLE AS window_days, meet_days::DOUBLE AS meet_days
    FROM (FROM %s() UNION ALL BY NAME SELECT NULL AS meet_days WHERE false)
),
judged AS (
    SELECT place, CASE
        WHEN NOT regexp_full_match(kind, '[^\pC\pZ]+') OR strlen(kind) > 200
            THEN format('found the kind {}, wanted a name without spaces, such as measurement.tool_drift', to_json(kind))
        WHEN NOT regexp_full_match(facet, '[A-Za-z_][A-Za-z0-9_-]{0,99}')
            THEN format('found the facet {}, wanted NULL or the plain name of a member of the claim, such as dimension', to_json(facet))
        WHEN (period_days IS NULL) <> (window_days IS NULL)
            THEN format('found only one of period_days and window_days for {}, wanted both or neither', kind)
        WHEN period_days NOT BETWEEN 0 AND 400
            THEN format('found period_days {:g}, wanted from 0 to 400', period_days)
        WHEN NOT (window_days > 0 AND window_days <= 400)
            THEN format('found window_days {:g}, wanted more than 0, and at most 400', window_days)
        WHEN NOT (meet_days > coalesce(period_days, 0) AND meet_days <= 800)
            THEN format('found meet_days {:g}, wanted more than the period, and at most 800', meet_days)
        WHEN kind = '*' AND facet IS NOT NULL
            THEN 'found a facet for *, wanted NULL: name the kinds that have one'
        WHEN place > min(place) OVER (PARTITION BY kind)
            THEN format('found {} twice, wanted one row for each kind', kind)
        ELSE kind || ' is defined by ' || owner || '; to change it, add a later version of that'
    END AS mistake
    FROM listed
    LEFT JOIN (FROM (%s) WHERE owner <> $1) USING (kind)
)
SELECT 'row ' || place || ': ' || mistake FROM judged WHERE mistake IS NOT NULL ORDER BY place LIMIT 1
