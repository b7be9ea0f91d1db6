-- One row per run. Runs are appended and never restated.
--
--   cutoff: The time at which the run froze predictions and scored earlier ones.
--   recorded_at: The wall-clock time at which the run was made.
--   commitment: SHA-256 over the run's predictions and the previous commitment.
--   n_batches: The number of batches that arrived in the run.
--   n_capsules: The number of capsules in those batches, repeats included.
--   predictors: The predictors that the run computed.
--   controls: The versions of the controls that it applied.
--   definition_set: The fingerprint of all the definitions that it used; see run_definitions.
--   stand_in_id: The stand-in that it used; null for none.
CREATE VIEW runs AS
WITH arrived AS (
    SELECT run_id, count(*) AS n_batches, sum(n_capsules)::BIGINT AS n_capsules
    FROM store.known_batches
    GROUP BY run_id
)
SELECT
    run_id, cutoff, utc_date(cutoff) AS day, recorded_at, commitment,
    coalesce(n_batches, 0) AS n_batches,
    coalesce(n_capsules, 0) AS n_capsules,
    predictors, controls, definition_set, stand_in_id
FROM store.known_runs
LEFT JOIN arrived USING (run_id);
