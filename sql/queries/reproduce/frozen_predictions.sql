-- Adds the predictions and reactions of the runs with cutoffs from %[1]d to %[2]d microseconds, after frozen.sql. Lists cannot be spilled, so it takes a few runs at a time.
CREATE OR REPLACE TEMP TABLE answers AS
SELECT capsule_id, list(probability ORDER BY predictor) AS probabilities
FROM files.predictions
WHERE cutoff BETWEEN make_timestamptz(%[1]d) AND make_timestamptz(%[2]d)
GROUP BY capsule_id;

CREATE OR REPLACE TEMP TABLE answered AS
SELECT
    capsule_id, run_id, kind, subject_id, facet, state, observed_at, opens_at, closes_at, meets_until, predictor, probabilities,
    (SELECT count(*) FROM almanac.store.predictions) + dense_rank() OVER (ORDER BY run_id, predictor, probabilities) AS prediction_key
FROM store.frozen
JOIN answers USING (capsule_id)
WHERE cutoff BETWEEN make_timestamptz(%[1]d) AND make_timestamptz(%[2]d);

-- The published probability is taken from those that the run committed to.
INSERT INTO almanac.store.predictions BY NAME
SELECT prediction_key, run_id, predictor, probabilities[list_position(predictors, predictor)] AS probability, probabilities
FROM (SELECT DISTINCT ON (prediction_key) * FROM answered)
JOIN store.runs USING (run_id);

INSERT INTO almanac.store.reactions BY NAME
SELECT
    capsule_key, answered.run_id, subject_key, coalesce(state, '') AS state, observed_at, opens_at, closes_at, meets_until, prediction_key,
    coalesce(kind_n, 0) AS kind_n
FROM answered
JOIN keys USING (capsule_id)
JOIN almanac.store.subjects AS subject
    ON subject.kind = answered.kind AND subject.subject_id = coalesce(answered.subject_id, '') AND subject.facet IS NOT DISTINCT FROM answered.facet
ASOF LEFT JOIN kind_counts ON kind_counts.kind = answered.kind AND answered.run_id > counted_run_id
ORDER BY capsule_key;
