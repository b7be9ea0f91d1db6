-- One row: the conformal radius of a predictor, from the calibration part alone.
CREATE MACRO conformal_radius(set_name, predictor_name, split, alpha := 0.1) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
FROM conformal_radius('phases', predictor_name, alpha);
