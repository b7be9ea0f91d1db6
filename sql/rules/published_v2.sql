-- One row per run: the predictor whose probability it publishes, and its position among the run's predictors.
SELECT
    run_id,
    CASE WHEN cutoff < '2026-09-28 00:00:00+00' THEN 'persistence-laplace' ELSE 'climatology-hier' END AS family,
    list_position([split_part(name, '/', 1) FOR name IN predictors], family) AS position,
    predictors[position] AS predictor
FROM runs;
