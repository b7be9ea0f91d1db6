-- One row per row group of the table $1: its rowids, and a digest that changes when its rows may have.
--
-- The engine never rewrites a block in place, so changed rows move. A block can be used again,
-- so the digest also covers the imports into the table. Rows that are only in the log have no digest.
WITH groups AS (
    SELECT
        row_group_id,
        sum(count) FILTER (column_path = '[0, 0]') AS n,
        CASE WHEN bool_and(persistent AND NOT has_updates) THEN md5(string_agg(segment::VARCHAR, '' ORDER BY column_path, segment_id)) END AS digest
    FROM pragma_storage_info($1) AS segment
    GROUP BY row_group_id
),
imports AS (
    SELECT count(*) || ' ' || coalesce(max(epoch_us(imported_at)), 0) AS latest
    FROM (
        SELECT imported_at FROM store.imports WHERE $2 = 'imports.' || name
        UNION ALL SELECT recorded_at FROM store.events WHERE action IN ('forecast import', 'forecast drop') AND $2 LIKE 'forecast.%'
    )
)
SELECT (sum(n) OVER earlier - n)::BIGINT AS first, (sum(n) OVER earlier)::BIGINT AS "end", digest || latest AS digest
FROM groups, imports
WINDOW earlier AS (ORDER BY row_group_id)
ORDER BY first
