-- The forecasts of a set, each with its phase at a split: calibration, evaluation or null.
CREATE MACRO forecast_phases(set_name, split) AS TABLE
WITH chosen AS (
    FROM query_table(CASE set_name WHEN 'capsules' THEN 'store.capsule_forecasts' ELSE 'forecast.standing_forecasts' END)
    WHERE forecast_set = set_name
)
FROM phases('chosen', split);
