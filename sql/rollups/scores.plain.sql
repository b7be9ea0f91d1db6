-- What the plain queries start from: the public scores, with the keys by which rollups group them.
-- Each NAME.plain.sql says what the rollup NAME must hold. Tests compare the two; nothing else runs them.
CREATE TEMP VIEW plain_scores AS
SELECT
    scores.*, utc_date_v1(scores.scored_at) AS day, resolving_run_id AS run_id, subject_key, reference.probability AS reference,
    (SELECT min(run_id) FROM store.runs WHERE runs.predictors = forecast.predictors) AS roster,
    list_position(list_append(predictors, 'published'), scores.predictor) AS seat
FROM scores
JOIN store.known_statuses AS forecast USING (capsule_id)
JOIN predictions AS reference ON reference.capsule_id = scores.capsule_id AND starts_with(reference.predictor, 'kind-base-rate/');

CREATE TEMP VIEW plain_levels AS
SELECT
    run_id, kind, is_hindcast, is_warm, predictor, round(probability, 4) AS level, bin_v1(probability) AS bin,
    1 AS n, outcome AS s, isinf(log_loss)::INTEGER AS certain_misses, exact_v1(probability) AS probability_sum, exact_v1(brier) AS brier_sum,
    CASE WHEN isinf(log_loss) THEN 0 ELSE exact_v1(log_loss) END AS log_loss_sum, exact_v1(brier_v1(reference, outcome)) AS reference_sum
FROM plain_scores;

-- After each run, the moments of each predictor's differences from the reference.
CREATE TEMP VIEW plain_skill_moments AS
WITH clusters AS (
    SELECT
        runs.run_id AS part, predictor AS predictor_a, 'reference' AS predictor_b,
        ['both', 'subject', 'day'][1 + grouping(subject_key, day)] AS clustering,
        count(*) AS size, sum(coarse_v1(brier) - coarse_v1(brier_v1(reference, outcome))) AS difference
    FROM runs
    JOIN plain_scores ON plain_scores.run_id <= runs.run_id
    WHERE is_warm AND NOT starts_with(predictor, 'kind-base-rate/')
    GROUP BY part, predictor, GROUPING SETS ((subject_key, day), subject_key, day)
)
SELECT
    part, predictor_a, predictor_b, clustering, count(*) AS clusters, sum(size) AS n, sum(difference) AS total,
    sum(difference * difference) AS squares, sum(size * difference) AS products, sum(size * size) AS sizes
FROM clusters
GROUP BY ALL;
