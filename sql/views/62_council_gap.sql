-- One row: the share of the gap between two predictors that the council closes.
CREATE MACRO council_gap(set_name, split, from_name, to_name, tau := 20) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
FROM council_gap('phases', from_name, to_name, tau);
