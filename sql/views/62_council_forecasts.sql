-- One row per question of the evaluation part: the council's probability and the plain mean.
CREATE MACRO council_forecasts(set_name, split, tau := 20) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
SELECT * EXCLUDE (members) FROM council_forecasts('phases', tau);
