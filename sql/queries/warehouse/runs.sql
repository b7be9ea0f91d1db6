-- One row per run after the first $1, in order, with the batches and indexes that arrived in it.
WITH batches AS (
    SELECT run_id, list({'batch_root': batch_root, 'published_at': published_at, 'n_capsules': n_capsules} ORDER BY batch_root) AS batches
    FROM store.run_batches LEFT JOIN store.batches USING (batch_root)
    WHERE run_id > $1
    GROUP BY run_id
),
indexes AS (
    SELECT run_id, list(index_sha256 ORDER BY index_sha256) AS indexes FROM store.run_indexes WHERE run_id > $1 GROUP BY run_id
)
SELECT * FROM store.runs LEFT JOIN batches USING (run_id) LEFT JOIN indexes USING (run_id) WHERE run_id > $1 ORDER BY run_id
