-- One row per member of a set's council: its weight, from the calibration part alone.
CREATE MACRO council_weights(set_name, split, tau := 20) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
SELECT predictor, weight FROM council_members('phases', tau);
