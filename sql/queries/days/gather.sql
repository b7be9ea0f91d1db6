-- What the public views rest on, at a desk: what a stretch's runs froze and resolved, in the order of days and ids. The views then give
-- those days alone, and most need no sort. Withheld subjects are taken out here, so that no file made from these tables can leak one.

CREATE OR REPLACE TABLE store.known_forecasts AS
SELECT forecast.* REPLACE (CASE WHEN is_shown THEN timeline_id END AS timeline_id), is_shown
FROM bounded_forecasts AS forecast
JOIN shown_batches USING (batch_key)
WHERE run_id >= stretch().first_run
ORDER BY utc_date(cutoff), capsule_id;

CREATE OR REPLACE TABLE store.known_statuses AS
SELECT forecast.* REPLACE (CASE WHEN is_shown THEN timeline_id END AS timeline_id)
FROM bounded_statuses AS forecast
JOIN shown_batches USING (batch_key)
WHERE resolution = 'scored'
ORDER BY utc_date(scored_at), capsule_id;

-- A row for each day on which a prediction's status changed, with what was known at that day's end.
SET VARIABLE frozen_columns = (SELECT list(column_name) FROM (DESCRIBE store.known_forecasts));
CREATE OR REPLACE TABLE store.known_results AS
WITH results AS MATERIALIZED (
    SELECT result.* EXCLUDE (status, predictors, probabilities, all_n, all_s, kind_n, kind_s, state_n, state_s, subject_n, subject_s, stand_in_n, stand_in_s) REPLACE (
        CASE WHEN forecast.is_shown THEN timeline_id END AS timeline_id,
        CASE WHEN forecast.is_shown AND observation.is_shown THEN observation_id END AS observation_id
    )
    FROM bounded_results AS result
    JOIN shown_batches AS forecast USING (batch_key)
    LEFT JOIN shown_batches AS observation ON observation.batch_key = observation_batch_key
),
open_at_first AS (
    FROM results WHERE (utc_date(resolved_at) = utc_date(cutoff)) IS NOT TRUE
),
unresolved AS (
    SELECT *, utc_date(cutoff) AS day FROM open_at_first
    UNION ALL
    SELECT lapsing.*, day
    FROM (FROM open_at_first WHERE least(closes_at, meets_until) BETWEEN stretch().previous_cutoff AND coalesce(resolved_at, getvariable('as_of'))) AS lapsing
    ASOF JOIN stretch_days ON least(closes_at, meets_until) < known_at
    WHERE day > utc_date(cutoff) AND (resolved_at <= known_at) IS NOT TRUE
)
SELECT *, store.status_of(resolution, closes_at, meets_until, known_at) AS status
FROM (
    SELECT *, utc_date(resolved_at) AS day FROM results
    UNION ALL BY NAME
    SELECT day, COLUMNS(lambda name: name IN getvariable('frozen_columns')) FROM unresolved
)
JOIN (SELECT day, known_at FROM stretch_days) USING (day)
ORDER BY day, capsule_id;
