-- One row per imported set, question and predictor: the forecast that counts, with its outcome if it has one.
CREATE VIEW forecast.standing_forecasts AS
SELECT forecast_set, question_id, forecaster AS predictor, probability, forecast_at, resolved_at, outcome
FROM forecast.forecasts
WHERE status IN ('scored', 'open') AND (getvariable('as_of') IS NULL OR coalesce(resolved_at <= getvariable('as_of')::TIMESTAMPTZ, true));
