-- The public views that need a sort, and that several files are made from.
CREATE OR REPLACE TABLE stretch_inputs AS FROM prediction_inputs ORDER BY utc_date(cutoff), capsule_id;

-- A column that is not named here is withheld, so a new one is too.
CREATE OR REPLACE TABLE stretch_reactions AS
WITH whole AS (
    SELECT
        capsule_id, batch_root, reactions.kind, is_shown, subject_id, facet, state, observed_at,
        reactions.* EXCLUDE (capsule_id, batch_root, kind),
        meets_until
    FROM reactions
    JOIN (SELECT capsule_id, subject_id, facet, state, observed_at FROM stretch_inputs) USING (capsule_id)
    JOIN (SELECT capsule_id, is_shown, meets_until FROM store.known_forecasts) USING (capsule_id)
)
SELECT
    CASE WHEN is_shown OR alias(COLUMNS(*)) IN (
        'capsule_id', 'batch_root', 'kind', 'is_shown', 'run_id', 'cutoff', 'predictor', 'probability', 'opens_at', 'closes_at', 'meets_until',
        'integrity_control'
    ) THEN COLUMNS(*) END
FROM whole
ORDER BY utc_date(whole.cutoff), capsule_id;
