-- The predictors of the forecast set $1.
SELECT forecaster FROM forecast.forecasts WHERE forecast_set = $1 AND $1 <> 'capsules'
UNION SELECT unnest(list_append(predictors, 'published')) FROM store.known_runs WHERE $1 = 'capsules'
ORDER BY ALL
