-- One row per imported forecast that counts, as the scoring macros take it. Under as_of, questions known to resolve later are left out.
--
-- That is a forecaster's last on a question. With the variable score_at it is the first, for `first`, or the last
-- that was made so long before the question resolved, for an interval such as `7 days`.
CREATE VIEW forecast.imported_scores AS
SELECT
    forecast_set AS part, forecaster AS predictor, question_id, question_group, forecast_at, resolved_at,
    probability, probability AS level, NULL::DOUBLE AS reference, outcome, 1 AS n
FROM (
    FROM forecast.forecasts WHERE status = 'scored' AND coalesce(getvariable('score_at')::VARCHAR, 'last') = 'last'
    UNION ALL
    FROM forecast.forecasts
    WHERE status IN ('scored', 'replaced') AND outcome IS NOT NULL AND getvariable('score_at')::VARCHAR = 'first'
    QUALIFY row_number() OVER (PARTITION BY forecast_set, question_id, forecaster ORDER BY forecast_at NULLS FIRST) = 1
    UNION ALL
    FROM forecast.forecasts
    WHERE outcome IS NOT NULL AND status <> 'late'
        AND epoch_us(resolved_at) - epoch_us(forecast_at) >= epoch_us(nullif(nullif(getvariable('score_at')::VARCHAR, 'first'), 'last')::INTERVAL)
    QUALIFY row_number() OVER (PARTITION BY forecast_set, question_id, forecaster ORDER BY forecast_at DESC) = 1
)
WHERE getvariable('as_of') IS NULL OR coalesce(resolved_at <= getvariable('as_of')::TIMESTAMPTZ, true);
