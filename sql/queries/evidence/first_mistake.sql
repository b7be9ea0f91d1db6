-- The first offered row with a mistake, and its column. It takes the longest subject, and the known families, sources and tiers.
SELECT
    row_number,
    CASE
        WHEN subject IS NULL OR length(subject) > ? OR regexp_matches(subject, '[\p{Cc}\x{fffd}]') THEN 'subject'
        WHEN list_contains(?, family) IS NOT TRUE THEN 'family'
        WHEN list_contains(?, source) IS NOT TRUE THEN 'source'
        WHEN list_contains(?, tier) IS NOT TRUE THEN 'tier'
        WHEN (observed_at BETWEEN '1900-01-01' AND '2200-01-01') IS NOT TRUE THEN 'observed_at'
    END AS mistake
FROM offered WHERE mistake IS NOT NULL ORDER BY row_number LIMIT 1
