-- Gathers what one day's runs froze and resolved, with withheld subjects taken out, so that no file made from these tables can leak one.

CREATE OR REPLACE TABLE store.known_statuses AS
SELECT forecast.* REPLACE (CASE WHEN is_shown THEN observation_key END AS observation_key, CASE WHEN is_shown THEN timeline_id END AS timeline_id)
FROM bounded_statuses AS forecast
JOIN shown_batches USING (batch_key)
WHERE resolution IS NULL OR resolving_run_id >= this_day().first_run
ORDER BY capsule_id;

CREATE OR REPLACE TABLE day_outcomes AS FROM outcomes ORDER BY capsule_id;

-- A column that is not named here is withheld, so a new one is too.
CREATE OR REPLACE TABLE day_reactions AS
WITH whole AS (
    SELECT
        capsule_id, batch_root, reactions.kind, is_shown, subject_id, facet, state, observed_at,
        reactions.* EXCLUDE (capsule_id, batch_root, kind),
        meets_until,
        prediction_inputs AS inputs
    FROM reactions
    JOIN prediction_inputs USING (capsule_id)
    JOIN (SELECT capsule_id, meets_until FROM store.known_forecasts) USING (capsule_id)
    JOIN shown_batches USING (batch_root)
)
SELECT
    CASE WHEN is_shown OR alias(COLUMNS(*)) IN (
        'capsule_id', 'batch_root', 'kind', 'is_shown', 'run_id', 'cutoff', 'predictor', 'probability', 'opens_at', 'closes_at', 'meets_until',
        'integrity_control'
    ) THEN COLUMNS(*) END
FROM whole
ORDER BY capsule_id;
