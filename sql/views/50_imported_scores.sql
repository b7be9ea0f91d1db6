-- One row per imported forecast that counts, as the scoring macros take it. Under as_of, questions known to resolve later are left out.
CREATE VIEW forecast.imported_scores AS
SELECT
    forecast_set AS part, forecaster AS predictor, question_id, question_group, forecast_at, resolved_at,
    probability, probability AS level, NULL::DOUBLE AS reference, outcome, 1 AS n
FROM forecast.forecasts
WHERE status = 'scored' AND (getvariable('as_of') IS NULL OR coalesce(resolved_at <= getvariable('as_of')::TIMESTAMPTZ, true));
