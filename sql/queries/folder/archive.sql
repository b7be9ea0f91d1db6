-- One row per signed document of an archive, with the capsules file of the batch that it verified, if any.
-- $1 is true where nothing is withheld. Folders by month stay under the Hub's limit on entries.
SELECT
    format('archive/{}/{}-{}/',
        if(role = 'index', 'indexes', 'batches'), strftime(coalesce(indexes.as_of, records.as_of), '%Y/%m/%Y-%m-%d'), left(documents.sha256, 16)) AS dir,
    role, documents.sha256, sidecar_sha256,
    CASE WHEN $1 OR batches.batch_root IN (FROM store.shown) THEN file_sha256 END AS file_sha256,
    files.size AS file_size
FROM store.documents
LEFT JOIN store.indexes ON index_sha256 = documents.sha256
LEFT JOIN store.records ON records.record_sha256 = documents.sha256
LEFT JOIN store.batches ON batches.record_sha256 = documents.sha256
LEFT JOIN store.files ON files.sha256 = file_sha256
WHERE $1 OR documents.sha256 IN (FROM store.shown) OR batches.batch_root IN (FROM store.shown)
ORDER BY dir
