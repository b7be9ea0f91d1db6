-- The forecasts of one set, each with its phase: `calibration` to fit on, `evaluation` to judge on, or null.
--
-- If the set has times, the split is a time, in UTC unless it says otherwise: fit on what had resolved
-- before it, and judge what was forecast from then on. Otherwise fit on the question ids that sort before it.
CREATE MACRO phases_v1(forecasts_table, split) AS TABLE
WITH phase_forecasts AS MATERIALIZED (
    FROM query_table(forecasts_table)
),
phase_rule AS (
    SELECT
        count(forecast_at) > 0 AND count(resolved_at) > 0 AS has_times,
        CASE
            WHEN regexp_matches(split::VARCHAR, ':\d\d(\.\d+)? ?(Z|[-+][\d:]+)$') THEN epoch_us(try_cast(split::VARCHAR AS TIMESTAMPTZ))
            ELSE epoch_us(try_cast(split::VARCHAR AS TIMESTAMP))
        END AS split_at
    FROM phase_forecasts
)
SELECT
    question_id, predictor, probability, outcome,
    CASE
        WHEN split IS NULL THEN 'calibration'
        WHEN NOT has_times AND question_id >= split::VARCHAR THEN 'evaluation'
        WHEN NOT has_times THEN CASE WHEN outcome IS NOT NULL THEN 'calibration' END
        WHEN split_at IS NULL THEN error('found the split ' || split::VARCHAR || ', wanted a time such as 2026-10-01, since this set has times')
        WHEN epoch_us(resolved_at) < split_at THEN 'calibration'
        WHEN epoch_us(forecast_at) >= split_at THEN 'evaluation'
    END AS phase
FROM phase_forecasts, phase_rule;
