-- One row per probability in a file, given or not. The caller fills in each column's expression, and the relation.
CREATE OR REPLACE TEMP VIEW numbered_incoming AS
SELECT
    row_number, %s AS question_id, %s AS forecaster, %s + 0 AS probability, %s AS forecast_at, %s::TINYINT AS outcome,
    %s + CASE WHEN %s THEN INTERVAL '23:59:59.999999' ELSE INTERVAL 0 SECONDS END AS resolved_at,
    %s AS question_group, %s OR %s AS is_unread
FROM %s;
CREATE OR REPLACE TEMP TABLE incoming AS SELECT * EXCLUDE (row_number) FROM numbered_incoming
