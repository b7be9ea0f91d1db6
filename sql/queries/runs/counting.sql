-- Counts for one round of a predictor: the template is given the Table that each step's name starts with, the Predictor, the Round,
-- its Calls and the query for their Keys. A prediction's keys wait with it, and its outcome counts in the run that scores it.
{{define "keys"}}
SELECT capsule_key, run_id, meets_until, keys.* FROM {{.Inputs}} POSITIONAL JOIN ({{.Keys}}) AS keys
{{end}}

{{define "pending"}}
SELECT * EXCLUDE (run_id) FROM {{.Table}}_keys
UNION ALL
SELECT capsule_key, meets_until {{range $i, $_ := .Calls}}, keys[{{$i}} + 1], forecasts[{{$i}} + 1]{{end}}
FROM earlier_waiting_keys
WHERE predictor = {{.Predictor}} AND round = {{.Round}}
{{end}}

{{define "sums"}}
WITH settled AS MATERIALIZED (
    FROM ({{template "pending" .}}) JOIN (SELECT capsule_key, run_id, outcome FROM outcomes WHERE status = 'scored') USING (capsule_key)
),
events AS (
    {{range $i, $_ := .Calls}}{{if $i}}UNION ALL{{end}}
    SELECT
        {{.Number}} AS call, {{.HalfLife}}::INTEGER AS half_life, key_{{.Number}} AS key, run_id, count(*) AS n, sum(outcome) AS s,
        coalesce(sum(floor(1048576 * (forecast_{{.Number}} - outcome) * (forecast_{{.Number}} - outcome))::BIGINT), 0) AS brier
    FROM settled
    GROUP BY key, run_id
    UNION ALL
    SELECT DISTINCT {{.Number}}, {{.HalfLife}}, key_{{.Number}}, run_id, 0, 0, 0 FROM {{$.Table}}_keys
    {{end}}
),
earlier AS (FROM earlier_count_totals WHERE predictor = {{.Predictor}})
SELECT {{.Predictor}} AS predictor, * FROM counts('events', 'earlier')
{{end}}

{{define "counted"}}
SELECT {{range .Calls}}{'n': c{{.Number}}.n, 's': c{{.Number}}.s, 'brier': c{{.Number}}.brier} AS {{.Column}}, {{end}}
FROM {{.Table}}_keys AS asked
{{range .Calls}}
LEFT JOIN (FROM {{$.Table}}_sums WHERE call = {{.Number}}) AS c{{.Number}} ON c{{.Number}}.run_id = asked.run_id AND c{{.Number}}.key = key_{{.Number}}
{{end}}
ORDER BY asked.rowid
{{end}}

{{define "waiting"}}
SELECT
    {{.Predictor}} AS predictor, {{.Round}} AS round, capsule_key, meets_until,
    [{{range .Calls}}key_{{.Number}}, {{end}}] AS keys, [{{range .Calls}}forecast_{{.Number}}, {{end}}] AS forecasts
FROM ({{template "pending" .}})
ANTI JOIN outcomes USING (capsule_key)
{{end}}

{{define "bad_forecast"}}
SELECT coalesce(NULL {{range .Calls}}{{if ne .Forecast "NULL"}}, min({{.Number}}) FILTER ((forecast_{{.Number}} BETWEEN 0 AND 1) IS NOT TRUE){{end}}{{end}}, 0 * count(*))
FROM {{.Table}}_keys
{{end}}
