-- How the settled rows differ from those that the set holds.
WITH came AS MATERIALIZED (FROM settled EXCEPT FROM held),
went AS MATERIALIZED (FROM held EXCEPT FROM settled),
forecasts_came AS (SELECT question_id, forecaster, probability, forecast_at FROM came),
forecasts_went AS (SELECT question_id, forecaster, probability, forecast_at FROM went)
SELECT
    EXISTS (FROM came) OR EXISTS (FROM went) AS has_changed,
    (SELECT count(*) FROM (FROM forecasts_came EXCEPT FROM forecasts_went)) AS added,
    (SELECT count(*) FROM (FROM forecasts_went EXCEPT FROM forecasts_came)) AS removed,
    (
        SELECT count(*)
        FROM (SELECT DISTINCT question_id, outcome, status = 'void' AS is_void FROM came) AS now
        JOIN (SELECT DISTINCT question_id, outcome, status = 'void' AS is_void FROM went) AS earlier USING (question_id)
        WHERE now.outcome IS DISTINCT FROM earlier.outcome OR now.is_void <> earlier.is_void
    ) AS resolved
