-- One row: the lists of a manifest, but for its runs and files. $1 is true where subjects are withheld.
SELECT
    EXISTS (FROM observed.dataset) AS is_observed,
    (SELECT dataset FROM observed.dataset) AS dataset,
    (SELECT list(d ORDER BY name) FROM (SELECT name, role, fingerprint, is_built_in, added_at FROM store.definitions) AS d) AS definitions,
    (SELECT list(d ORDER BY name) FROM (SELECT name, role, fingerprint, is_built_in, added_at FROM store.original_definitions) AS d) AS original_definitions,
    (SELECT list(s ORDER BY fingerprint) FROM (
        SELECT definition_set AS fingerprint, list(name ORDER BY name) AS names
        FROM store.definition_sets SEMI JOIN store.runs USING (definition_set) GROUP BY definition_set) AS s) AS definition_sets,
    (SELECT list(stand_in ORDER BY stand_in_id) FROM store.stand_ins AS stand_in) AS stand_ins,
    (SELECT list(erratum ORDER BY run_id, audit, acknowledged_at) FROM store.errata AS erratum) AS errata,
    (SELECT list(s ORDER BY superseded_at, commitment) FROM store.supersessions AS s) AS supersedes,
    (SELECT list(batch_root ORDER BY batch_root) FROM store.batches ANTI JOIN store.shown ON hash = batch_root WHERE $1) AS withheld_batches,
    (SELECT list(index_sha256 ORDER BY index_sha256) FROM store.indexes ANTI JOIN store.shown ON hash = index_sha256 WHERE $1) AS withheld_indexes,
    (SELECT list(batch_root ORDER BY batch_root) FROM index_batches WHERE is_carried AND index_as_of = (SELECT max(as_of) FROM store.indexes) AND $1) AS carried_batches,
    list(batch_root ORDER BY batch_root) FILTER (status = 'verified' AND run_id IS NULL) AS waiting_batches,
    list(batch_root ORDER BY batch_root) FILTER (status = 'missing') AS missing_batches,
    list(batch_root ORDER BY batch_root) FILTER (status = 'refused') AS refused_batches
FROM batches
WHERE $1
