-- What the set $1 holds after an import, and what of the incoming rows found no place in it.
FROM (SELECT count(*) FILTER (is_for_forecast AND probability IS NULL) AS blank FROM incoming),
(
    SELECT
        count(*) FILTER (is_forecast) AS questions,
        count(*) FILTER (outcome = 2) AS void_questions,
        count(*) FILTER (NOT is_forecast AND outcome <> 2) AS unmatched_outcomes,
        min(question_id) FILTER (NOT is_forecast AND outcome <> 2) AS first_unmatched
    FROM questions
),
(
    SELECT
        count(DISTINCT forecaster) AS forecasters,
        count(*) FILTER (status = 'scored') AS scored,
        count(*) FILTER (status = 'open') AS open,
        count(*) FILTER (status = 'void') AS void,
        count(*) FILTER (status = 'late') AS late,
        count(*) FILTER (status = 'replaced') AS replaced
    FROM forecast.forecasts
    WHERE forecast_set = $1
)
