-- One row per signal in a table of question_id, signal and delta: whether it improves the base predictor.
CREATE MACRO signal_verdicts(set_name, base_name, signals_table, split := NULL) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
FROM signal_verdicts('phases', base_name, signals_table);
