-- One row per run and definition that it used.
--
--   name: The definition's name and version.
--   fingerprint: Its fingerprint in that run, which covers the versions of all that it needed.
CREATE VIEW run_definitions AS
SELECT run_id, name, fingerprint
FROM store.known_runs
JOIN store.definition_sets USING (definition_set);
