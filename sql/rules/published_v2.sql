-- One row per run: the predictor whose probability it publishes, and its position among the run's predictors.
WITH turns AS (
    SELECT run_id, arg_max(predictor, since) AS family
    FROM runs
    JOIN publications ON status = 'published' AND since <= cutoff
    GROUP BY run_id
)
SELECT
    run_id,
    list_position([split_part(name, '/', 1) FOR name IN predictors], family) AS position,
    predictors[position] AS predictor
FROM runs
JOIN turns USING (run_id);
