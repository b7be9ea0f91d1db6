-- Days without an index, as the publisher's own chain states them.
SELECT concat(gap_days, ' days before ', utc_date(as_of)) AS detail
FROM store.indexes
WHERE gap_days > 0 AND supersedes_sha256 IS NULL;
