-- One row per run and predictor, with the published series as one more.
--
--   roster: the first run with the same predictors. Predictors of one roster answer the same capsules.
--   seat: the predictor's place in the run's lists of probabilities.
CREATE MACRO seats_v1(runs_table) AS TABLE
SELECT
    run_id, roster,
    unnest(list_append(predictors, 'published')) AS predictor,
    unnest(generate_series(1, len(predictors) + 1)) AS seat,
    list_position([split_part(name, '/', 1) FOR name IN predictors], 'kind-base-rate') AS reference_seat
FROM (SELECT run_id, predictors, min(run_id) OVER (PARTITION BY predictors) AS roster FROM query_table(runs_table));
