-- One row per imported forecast, with its score. The scoreboard is over those whose status is `scored`.
--
--   forecast_set: The name of the imported set.
--   question_id: The question. One that several columns name has their values, parted by `|`.
--   predictor: The forecaster.
--   probability: The probability given, 0 to 1.
--   forecast_at: When it was made; null if the file did not say.
--   outcome: 1 or 0; null while the question is open, and if it is void.
--   resolved_at: When the question resolved; null if no file said.
--   question_group: The question's group, if it has one.
--   status: scored, open, void, late (made after the question resolved) or replaced (by a later forecast).
--   lead_days: How many days before resolved_at it was made.
--   brier: SCORED: (probability - outcome)^2. A replaced forecast has one too, and a late one has none.
--   log_loss: SCORED: -ln of the probability given to what happened. Null where brier is.
CREATE VIEW forecast_scores AS
SELECT
    forecast_set, question_id, forecaster AS predictor, probability, forecast_at, outcome, resolved_at, question_group, status,
    (epoch_us(resolved_at) - epoch_us(forecast_at)) / 86400e6 AS lead_days,
    CASE WHEN status <> 'late' THEN brier(probability, outcome) END AS brier,
    CASE WHEN status <> 'late' THEN log_loss(probability, outcome) END AS log_loss
FROM forecast.forecasts
WHERE getvariable('as_of') IS NULL OR coalesce(resolved_at <= getvariable('as_of')::TIMESTAMPTZ, true);
