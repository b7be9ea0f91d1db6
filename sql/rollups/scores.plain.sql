-- What the plain queries start from: the public scores, with the keys by which rollups group them.
-- Each NAME.plain.sql says what the rollup NAME must hold. Tests compare the two; nothing else runs them.
CREATE TEMP TABLE plain_scores AS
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
CREATE TEMP TABLE plain_skill_moments AS
WITH clusters AS (
    SELECT
        runs.run_id AS part, predictor AS predictor_a, 'reference' AS predictor_b,
        ['both', 'subject', 'day'][1 + grouping(subject_key, day)] AS clustering,
        count(*) AS size, sum(coarse_v1(brier) - coarse_v1(brier_v1(reference, outcome))) AS difference
    FROM store.runs
    JOIN plain_scores ON plain_scores.run_id <= runs.run_id
    WHERE is_warm AND NOT starts_with(predictor, 'kind-base-rate/')
    GROUP BY part, predictor, GROUPING SETS ((subject_key, day), subject_key, day)
)
SELECT
    part, predictor_a, predictor_b, clustering, count(*) AS clusters, sum(size) AS n, sum(difference) AS total,
    sum(difference * difference) AS squares, sum(size * difference) AS products, sum(size * size) AS sizes
FROM clusters
GROUP BY ALL;

-- Each subject's observations, and the track at each from all those before it, rounded once.
CREATE TEMP TABLE plain_observations AS
SELECT *, row_number() OVER track AS tick, lag(state) OVER track AS previous_state, lag(observed_at) OVER track AS previous_at
FROM (
    SELECT DISTINCT ON (subject_key, run_id) subject_key, run_id, kind, state, observed_at
    FROM store.known_statuses
    WHERE resolving_run_id IS DISTINCT FROM run_id AND coalesce(observed_at <= cutoff, true)
    ORDER BY observed_at DESC NULLS LAST, state
)
WINDOW track AS (PARTITION BY subject_key ORDER BY run_id);

CREATE TEMP TABLE plain_tracks AS
SELECT
    track.*,
    coalesce(max(past.tick) FILTER (past.state <> track.state), 0) + 1 AS spell_tick,
    arg_max_null(past.observed_at, past.tick) FILTER (past.state IS DISTINCT FROM past.previous_state) AS spell_at,
    count(*) FILTER (past.state = track.state) AS visits,
    count(*) FILTER (past.state = track.state AND past.previous_state = track.state) AS stays,
    (sum((3 + past.tick % 3)::HUGEINT * 1024 << past.tick // 3) >> any_value(track.tick) // 3) AS all_3,
    (sum((10 + past.tick % 10)::HUGEINT * 1024 << past.tick // 10) >> any_value(track.tick) // 10) AS all_10,
    (sum((50 + past.tick % 50)::HUGEINT * 1024 << past.tick // 50) >> any_value(track.tick) // 50) AS all_50,
    (sum((3 + past.tick % 3)::HUGEINT * 1024 * ((past.state <> past.previous_state) IS TRUE)::INTEGER << past.tick // 3) >> any_value(track.tick) // 3) AS changed_3,
    (sum((10 + past.tick % 10)::HUGEINT * 1024 * ((past.state <> past.previous_state) IS TRUE)::INTEGER << past.tick // 10) >> any_value(track.tick) // 10) AS changed_10,
    (sum((50 + past.tick % 50)::HUGEINT * 1024 * ((past.state <> past.previous_state) IS TRUE)::INTEGER << past.tick // 50) >> any_value(track.tick) // 50) AS changed_50,
    (sum((3 + past.tick % 3)::HUGEINT * 1024 * (past.state = track.state)::INTEGER << past.tick // 3) >> any_value(track.tick) // 3) AS same_3,
    (sum((10 + past.tick % 10)::HUGEINT * 1024 * (past.state = track.state)::INTEGER << past.tick // 10) >> any_value(track.tick) // 10) AS same_10,
    (sum((50 + past.tick % 50)::HUGEINT * 1024 * (past.state = track.state)::INTEGER << past.tick // 50) >> any_value(track.tick) // 50) AS same_50
FROM plain_observations AS track
JOIN plain_observations AS past ON past.subject_key = track.subject_key AND past.tick <= track.tick
GROUP BY ALL;
