-- What the plain queries start from: the public scores, with the keys by which rollups group them.
-- Each NAME.plain.sql says what the rollup NAME must hold. Tests compare the two; nothing else runs them.
CREATE TEMP VIEW plain_scores AS
SELECT
    scores.*, resolving_run_id AS run_id, subject_key, reference.probability AS reference,
    (SELECT min(run_id) FROM store.runs WHERE runs.predictors = forecast.predictors) AS roster,
    list_position(list_append(predictors, 'published'), scores.predictor) AS seat
FROM scores
JOIN store.known_statuses AS forecast USING (capsule_id)
JOIN predictions AS reference ON reference.capsule_id = scores.capsule_id AND starts_with(reference.predictor, 'kind-base-rate/');

CREATE TEMP VIEW plain_levels AS
SELECT
    run_id, kind, is_hindcast, predictor, round(probability, 4) AS level, bin_v1(probability) AS bin,
    1 AS n, outcome AS s, isinf(log_loss)::INTEGER AS certain_misses, exact_v1(probability) AS probability_sum, exact_v1(brier) AS brier_sum,
    CASE WHEN isinf(log_loss) THEN 0 ELSE exact_v1(log_loss) END AS log_loss_sum, exact_v1(brier_v1(reference, outcome)) AS reference_sum
FROM plain_scores;
