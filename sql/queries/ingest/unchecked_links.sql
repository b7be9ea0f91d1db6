-- One row per link between indexes of which both ends are held, and that has not been checked.
SELECT link.index_sha256, check_name, target
FROM (
    SELECT index_sha256, 'previous' AS check_name, prev_index_sha256 AS target FROM store.indexes
    UNION ALL
    SELECT index_sha256, 'reissue', supersedes_sha256 FROM store.indexes
) AS link
SEMI JOIN store.indexes AS held ON held.index_sha256 = target
ANTI JOIN store.index_checks USING (index_sha256, check_name)
