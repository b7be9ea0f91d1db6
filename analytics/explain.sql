-- The reaction of the capsule with key $1 and id $2, and all that became of it.
WITH reaction AS (FROM store.reactions WHERE capsule_key = $1),
resolution AS (FROM store.known_outcomes WHERE capsule_key = $1),
refused AS (FROM store.refusals WHERE capsule_key = $1),
observations AS (
    SELECT capsule_key AS observation_key, capsule_id AS observation_id, observed_at
    FROM store.capsules
    WHERE capsule_key IN (SELECT observation_key FROM refused UNION ALL SELECT observation_key FROM resolution)
),
predicted AS (
    SELECT unnest(predictors) AS predictor, unnest(probabilities) AS probability
    FROM reaction
    JOIN store.runs USING (run_id)
    JOIN store.predictions USING (prediction_key)
),
-- The built-in predictors' steps, by their own macro. A step is credited to a
-- predictor only if it gives exactly the probability that was frozen.
priors AS (
    SELECT
        *,
        shrink_v1(all_s, all_n, 0.5, 2) AS of_all,
        shrink_v1(kind_s, kind_n, of_all, 10) AS of_kind,
        coalesce(stand_in_v1(stand_in_s, stand_in_n), shrink_v1(state_s, state_n, of_kind, 10)) AS of_state
    FROM reaction
),
steps AS (
    SELECT step.*, shrink_v1(s, n, prior, weight) AS value
    FROM priors, (VALUES
        (1, 'all kinds', all_s, all_n, 0.5::DOUBLE, 2, NULL),
        (2, 'this kind', kind_s, kind_n, of_all, 10, NULL),
        (3, 'kind and state', state_s, state_n, of_kind, 10, 'climatology-hier/0.2'),
        (4, 'stand-in', stand_in_s, stand_in_n, 0.5, 2, 'climatology-hier/0.2'),
        (5, 'this subject', subject_s, subject_n, of_state, 10, 'subject-hier/0.3'),
        (6, 'kind and state', state_s, state_n, 0.5, 2, 'persistence-laplace/0.1'),
        (7, 'this kind', kind_s, kind_n, 0.5, 2, 'kind-base-rate/1')
    ) AS step (place, name, s, n, prior, weight, predictor)
    WHERE n IS NOT NULL
)
SELECT
    reaction.run_id, cutoff, integrity_control, negative_control, control_reason, counterfactual,
    predictor, probability, opens_at, closes_at,
    store.status_of(status, cutoff, closes_at, (SELECT max(cutoff) FROM store.runs)) AS status,
    observation_id, next_state, outcome,
    CASE WHEN outcome IS NOT NULL THEN resolved_at END AS scored_at,
    is_hindcast_v1(recorded_at, observation_at) AS is_hindcast,
    (
        SELECT list({'group': name, 's': s, 'n': n, 'prior': prior, 'weight': weight, 'value': value, 'gives': predicted.predictor} ORDER BY place)
        FROM steps
        LEFT JOIN predicted ON predicted.predictor = steps.predictor AND predicted.probability = value
    ) AS arithmetic,
    (
        SELECT list({
            'predictor': predicted.predictor, 'probability': predicted.probability,
            'brier': brier_v1(predicted.probability, scored.outcome), 'log_loss': log_loss_v1(predicted.probability, scored.outcome)
        } ORDER BY predicted.predictor)
        FROM predicted
        LEFT JOIN resolution AS scored ON true
    ) AS predictions,
    (
        SELECT list({'observation_id': seen.observation_id, 'observed_at': seen.observed_at, 'cutoff': met.cutoff, 'reason': reason} ORDER BY met.cutoff, seen.observation_id)
        FROM refused
        JOIN observations AS seen USING (observation_key)
        JOIN store.runs AS met USING (run_id)
    ) AS refusals,
    (
        SELECT list({'capsule_id': capsule_id, 'probed_at': probed_at, 'result': result, 'reason': reason} ORDER BY probed_at)
        FROM store.probes
        WHERE capsule_id = $2
    ) AS probes
FROM reaction
JOIN store.runs USING (run_id)
JOIN store.predictions USING (prediction_key)
JOIN (FROM store.known_controls WHERE capsule_key = $1) USING (capsule_key)
LEFT JOIN resolution USING (capsule_key)
LEFT JOIN observations USING (observation_key)
