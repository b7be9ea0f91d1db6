-- What stands of the set's rows when the incoming ones overrule its forecasts ($1), or the outcomes ($2),
-- times of resolution ($3) or groups ($4) of the questions that they name. The outcome of a void question is 2.
CREATE OR REPLACE TEMP TABLE kept AS
SELECT
    question_id,
    CASE WHEN NOT $1 THEN forecaster END AS forecaster,
    CASE WHEN NOT $1 THEN probability END AS probability,
    forecast_at,
    CASE WHEN NOT (is_named AND $2) THEN if(status = 'void', 2, outcome) END::TINYINT AS outcome,
    CASE WHEN NOT (is_named AND $3) THEN resolved_at END AS resolved_at,
    CASE WHEN NOT (is_named AND $4) THEN question_group END AS question_group
FROM (SELECT *, question_id IN (SELECT question_id FROM incoming WHERE $1 OR $2 OR $3 OR $4) AS is_named FROM held)
WHERE is_named OR NOT $1
