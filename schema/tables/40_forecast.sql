-- Forecasts that users bring, each with what is known of its question. An import writes its set
-- again whole, since a later file can resolve a question or replace a forecast.
-- status is scored, open (no outcome yet), void (its question will have none), late (made after the resolution) or replaced (by a later forecast).
CREATE SCHEMA forecast;
CREATE TABLE forecast.forecasts (
    forecast_set VARCHAR NOT NULL,
    question_id VARCHAR NOT NULL,
    forecaster VARCHAR NOT NULL,
    probability DOUBLE NOT NULL USING COMPRESSION uncompressed,
    forecast_at TIMESTAMPTZ,
    outcome TINYINT,
    resolved_at TIMESTAMPTZ,
    question_group VARCHAR,
    status VARCHAR NOT NULL
);
