-- What the set $1 holds after an import, given that it held $2 forecasts before.
SELECT
    count(*) - $2 AS added, (SELECT count(*) - count(probability) FROM incoming) AS blank,
    (SELECT count(*) FROM questions) AS questions, count(DISTINCT forecaster) AS forecasters,
    count(*) FILTER (status = 'scored') AS scored, count(*) FILTER (status = 'open') AS open,
    count(*) FILTER (status = 'late') AS late, count(*) FILTER (status = 'replaced') AS replaced
FROM forecast.forecasts WHERE forecast_set = $1
