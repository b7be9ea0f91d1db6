-- One row per probability in a file, given or not. The caller fills in each column's expression, and the relation.
SELECT * EXCLUDE (cell, is_unread), %s + 0 AS probability, is_unread OR %s AS is_unread, %t AS is_for_forecast
FROM (
    SELECT
        %d + row_number AS row_number, %s AS question_id, %s AS forecaster, %s AS cell, %s AS forecast_at, %s AS outcome, %s AS is_unread,
        %s + CASE WHEN %s THEN INTERVAL '23:59:59.999999' ELSE INTERVAL 0 SECONDS END AS resolved_at,
        %s AS question_group
    FROM %s
)
