-- One row per batch that an index lists: the signed time of the earliest such index.
SELECT batch_root, min(as_of) AS as_of
FROM listings
JOIN indexes USING (index_sha256)
GROUP BY batch_root;
