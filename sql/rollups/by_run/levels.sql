-- One row per run, kind, hindcast and warm flag, predictor, level and bin: the sums of what was scored, in exact units.
WITH alike AS (
    SELECT run_id, kind, is_hindcast, is_warm, prediction_key, outcome, count(*) AS n FROM scored_cases GROUP BY ALL
),
forecasts AS (
    SELECT
        {'run_id': run_id, 'kind': kind, 'is_hindcast': is_hindcast, 'is_warm': is_warm} AS part,
        predictor, level, probability, reference, outcome, n
    FROM alike
    JOIN scored_answers USING (prediction_key)
),
tallied AS (
    FROM levels_of('forecasts')
)
SELECT unnest(part), * EXCLUDE (part)
FROM pooled_levels('tallied');
