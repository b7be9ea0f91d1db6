-- The parts of the stored files with the given hashes, in order.
-- A row without bytes opens each file and another closes it, so that even an empty or lost one is written.
WITH wanted AS (
    SELECT place - 1 AS place, file_key FROM unnest(?::VARCHAR[]) WITH ORDINALITY AS asked (sha256, place) LEFT JOIN store.files USING (sha256)
)
SELECT place, part, bytes FROM store.file_parts JOIN wanted USING (file_key)
UNION ALL SELECT place, unnest([-1, 2147483647]), NULL FROM wanted
ORDER BY place, part
