-- Gathers what one day's runs froze and resolved, with withheld subjects taken
-- out, so that no file made from these tables can leak one. The variables give
-- the day's runs, and bounds that keep each scan to the days around it.

CREATE TEMP TABLE day_runs AS
SELECT run_id, cutoff, predictors
FROM store.runs
WHERE run_id BETWEEN getvariable('recent_run') AND getvariable('last_run');

CREATE TEMP VIEW recent_capsules AS
SELECT capsule_key, capsule_id, batch_root, batches.kind, batch_root IN (FROM store.shown) AS is_shown
FROM store.capsules
JOIN store.batches USING (batch_key)
WHERE capsule_key BETWEEN getvariable('first_key') AND getvariable('last_key');

CREATE TEMP VIEW recent_reactions AS
FROM store.reactions
WHERE run_id BETWEEN getvariable('recent_run') AND getvariable('last_run');

CREATE TEMP VIEW recent_predictions AS
SELECT prediction_key, predictor, probability, probabilities
FROM store.predictions
WHERE run_id BETWEEN getvariable('recent_run') AND getvariable('last_run');

CREATE TEMP TABLE frozen AS
WITH whole AS (
    SELECT
        capsule_id, batch_root, capsule.kind, is_shown, reaction.run_id, day_runs.cutoff, predictor, probability, probabilities,
        opens_at, closes_at, integrity_control,
        subject_id, facet, state, observed_at,
        store.basis_of(predictor, reaction) AS basis,
        latest.cutoff AS latest_outcome_at,
        negative_control, control_reason, counterfactual,
        all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, last_outcome, stand_in_n, stand_in_s
    FROM recent_reactions AS reaction
    JOIN day_runs USING (run_id)
    JOIN recent_capsules AS capsule USING (capsule_key)
    JOIN recent_predictions USING (prediction_key)
    JOIN store.subjects USING (subject_key)
    JOIN store.known_controls AS controls USING (capsule_key)
    LEFT JOIN store.runs AS latest ON latest.run_id = latest_outcome_run_id
    WHERE reaction.run_id >= getvariable('first_run') AND controls.run_id BETWEEN getvariable('first_run') AND getvariable('last_run')
)
-- A column that is not named here is withheld.
SELECT
    capsule_id, batch_root, kind, is_shown, run_id, cutoff, predictor, probability, probabilities, opens_at, closes_at, integrity_control,
    CASE WHEN is_shown THEN COLUMNS(* EXCLUDE (
        capsule_id, batch_root, kind, is_shown, run_id, cutoff, predictor, probability, probabilities, opens_at, closes_at, integrity_control
    )) END
FROM whole
ORDER BY capsule_id;

-- A prediction's status changes when it is made, resolved, or left behind by the day's last cutoff.
CREATE TEMP TABLE changed AS
WITH resolutions AS NOT MATERIALIZED (
    SELECT capsule_key, outcomes.run_id AS resolving_run_id, status, observation_key, outcome, cutoff AS resolved_at
    FROM store.outcomes
    JOIN day_runs USING (run_id)
    WHERE outcomes.run_id BETWEEN getvariable('recent_run') AND getvariable('last_run')
),
predictions AS NOT MATERIALIZED (
    SELECT capsule_key, prediction_key, run_id, cutoff, closes_at FROM recent_reactions JOIN day_runs USING (run_id)
),
changes AS (
    SELECT capsule_key, prediction_key, run_id, cutoff, status, observation_key, outcome, CASE WHEN outcome IS NOT NULL THEN resolved_at END AS scored_at
    FROM predictions
    JOIN resolutions USING (capsule_key)
    WHERE resolving_run_id >= getvariable('first_run')
    UNION ALL BY NAME
    SELECT capsule_key, prediction_key, run_id, cutoff, store.status_of(NULL, cutoff, closes_at, getvariable('last_cutoff')) AS status
    FROM predictions
    ANTI JOIN resolutions USING (capsule_key)
    WHERE run_id >= getvariable('first_run')
        OR getvariable('previous_cutoff') <= open_until_v1(cutoff, closes_at) AND open_until_v1(cutoff, closes_at) < getvariable('last_cutoff')
)
SELECT
    capsule.capsule_id, capsule.kind, run_id, cutoff, status,
    CASE WHEN capsule.is_shown AND observation.is_shown THEN observation.capsule_id END AS observation_id,
    outcome, scored_at, predictor, probability, probabilities
FROM changes
JOIN recent_capsules AS capsule USING (capsule_key)
JOIN recent_predictions USING (prediction_key)
LEFT JOIN (FROM recent_capsules WHERE capsule_key >= getvariable('first_new_key')) AS observation ON observation.capsule_key = observation_key
ORDER BY capsule.capsule_id;
