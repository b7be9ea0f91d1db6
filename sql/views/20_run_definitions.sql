-- One row per run and definition that it used.
--
--   name: The definition's name and version.
--   fingerprint: SHA-256 of its text and of the fingerprints of the definitions that it needs.
CREATE VIEW run_definitions AS
SELECT run_id, name, fingerprint
FROM store.known_runs
JOIN store.definition_sets USING (definition_set);
