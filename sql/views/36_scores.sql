-- One row per scored capsule and predictor, with the published series as one more predictor.
CREATE VIEW scores AS
WITH forecasts AS (
    SELECT
        capsule_id, kind, cutoff, resolved_at, outcome,
        is_hindcast_v1(recorded_at, observation_at) AS is_hindcast,
        unnest(list_append(predictors, 'published')) AS predictor,
        unnest(list_append(probabilities, probability)) AS probability
    FROM store.reactions
    JOIN store.runs USING (run_id)
    JOIN store.predictions USING (prediction_key)
    JOIN store.known_outcomes USING (capsule_key)
    JOIN store.capsules USING (capsule_key)
    WHERE status = 'scored'
)
SELECT
    capsule_id, kind, predictor, probability, outcome,
    brier_v1(probability, outcome) AS brier,
    log_loss_v1(probability, outcome) AS log_loss,
    cutoff,
    resolved_at AS scored_at,
    is_hindcast
FROM forecasts;
