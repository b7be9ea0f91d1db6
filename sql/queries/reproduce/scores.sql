-- One row per file that states scores and predictor: whether they are what the committed predictions
-- and the outcomes alone give. ? is the scoreboard of api/latest.json.
WITH scored AS (
    SELECT capsule_id, outcome FROM files.outcomes WHERE status = 'scored'
),
forecasts AS (
    SELECT
        unnest(CASE WHEN prediction.predictor = reaction.predictor THEN [prediction.predictor, 'published'] ELSE [prediction.predictor] END) AS predictor,
        prediction.probability,
        outcome
    FROM files.predictions AS prediction
    JOIN (SELECT capsule_id, predictor, outcome FROM files.reactions JOIN scored USING (capsule_id)) AS reaction USING (capsule_id)
),
derived AS (
    FROM (VALUES ('data/scores'), ('data/scoreboard'), ('api/latest.json')) AS stating (file)
    CROSS JOIN (
        SELECT predictor, count(*) AS n, favg(brier_v1(probability, outcome)) AS brier, avg(try(log_loss_v1(probability, outcome))) AS log_loss
        FROM forecasts
        GROUP BY predictor
    )
),
stated AS (
    SELECT 'data/scores' AS file, predictor, count(*) AS n, avg(brier) AS brier, avg(log_loss) AS log_loss FROM scores GROUP BY predictor
    UNION ALL
    SELECT 'data/scoreboard', predictor, n, brier, log_loss FROM scoreboard
    UNION ALL
    SELECT 'api/latest.json', predictor, n, brier, CASE WHEN certain_misses > 0 THEN 'infinity' ELSE log_loss END
    FROM (SELECT unnest(from_json(?, '[{"predictor": "VARCHAR", "n": "BIGINT", "brier": "DOUBLE", "log_loss": "DOUBLE", "certain_misses": "BIGINT"}]'), recursive := true))
)
SELECT
    file, derived.n,
    concat_ws(' ', predictor, 'n', stated.n, 'brier', stated.brier, 'log loss', stated.log_loss) AS stated,
    concat_ws(' ', predictor, 'n', derived.n, 'brier', derived.brier, 'log loss', derived.log_loss) AS derived,
    count(*) OVER (PARTITION BY file, predictor) = 1 AND (
        stated.n = derived.n AND abs(stated.brier - derived.brier) < 1e-9 AND (stated.log_loss = derived.log_loss OR abs(stated.log_loss - derived.log_loss) < 1e-9)
    ) IS TRUE AS agrees
FROM stated
FULL JOIN derived USING (file, predictor)
ORDER BY file, predictor
