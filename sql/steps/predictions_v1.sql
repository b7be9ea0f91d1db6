-- One row per run and distinct list of probabilities that its predictors gave a capsule.
--
--   probabilities: one for each of the run's predictors, in the order of their names.
--   probability: the one that is published.
WITH published AS (
    SELECT
        run_id,
        CASE WHEN cutoff < '2026-09-28 00:00:00+00' THEN 'persistence-laplace' ELSE 'climatology-hier' END AS family,
        list_position([split_part(name, '/', 1) FOR name IN predictors], family) AS position,
        predictors[position] AS predictor
    FROM span
),
earlier AS (
    SELECT coalesce(max(prediction_key), 0) AS last_key FROM store.predictions WHERE run_id < (SELECT min(run_id) FROM span)
)
SELECT
    last_key + row_number() OVER (ORDER BY run_id, probabilities) AS prediction_key,
    run_id,
    predictor,
    probabilities[position] AS probability,
    probabilities
FROM (SELECT DISTINCT run_id, probabilities FROM predictor_outputs)
JOIN published USING (run_id)
CROSS JOIN earlier;
