-- One row per question: the base predictor's probability, moved by the adopted signals.
CREATE MACRO signal_forecasts(set_name, base_name, signals_table, split := NULL) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
FROM signal_forecasts('phases', base_name, signals_table);
