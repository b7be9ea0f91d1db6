-- One row per scored capsule and predictor, with the published series as one more predictor.
CREATE VIEW scores AS
WITH forecasts AS (
    SELECT
        capsule_id, kind, cutoff, scored_at, outcome, timeline_id,
        is_hindcast(recorded_at, observation_at) AS is_hindcast,
        is_warm(kind_n) AS is_warm,
        unnest(list_append(predictors, 'published')) AS predictor,
        unnest(list_append(probabilities, probability)) AS probability
    FROM store.known_statuses
    WHERE resolution = 'scored'
)
SELECT
    capsule_id, kind, predictor, probability, outcome,
    brier(probability, outcome) AS brier,
    log_loss(probability, outcome) AS log_loss,
    cutoff, scored_at, is_hindcast, timeline_id, is_warm
FROM forecasts;
