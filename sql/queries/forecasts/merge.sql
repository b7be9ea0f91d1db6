-- Joins the incoming rows to those that the set keeps. Here the outcome of a void question is 2.
CREATE OR REPLACE TEMP VIEW merged AS
SELECT question_id, forecaster, probability, forecast_at, outcome, resolved_at, question_group, outcome IS NOT NULL AS is_resolution FROM incoming
UNION ALL
SELECT question_id, forecaster, probability, forecast_at, outcome, resolved_at, question_group, true FROM kept;

-- Of several times of resolution the earliest counts, so that no forecast is scored which may have come after it.
CREATE OR REPLACE TEMP TABLE questions AS
SELECT
    question_id,
    min(outcome) AS outcome,
    CASE WHEN count(outcome) > 0 THEN min(CASE WHEN is_resolution THEN resolved_at END) END AS resolved_at,
    count(probability) > 0 AS is_forecast,
    min(question_group) AS question_group,
    min(outcome) <> max(outcome) OR min(question_group) <> max(question_group) AS is_contradicted
FROM merged
GROUP BY question_id;

-- Most forecasters answer a question once, and those rows need no sorting out. Equal hashes only cost a few more their short cut.
CREATE OR REPLACE TEMP TABLE repeated AS
SELECT hash(question_id, forecaster) AS pair FROM merged WHERE probability IS NOT NULL GROUP BY pair HAVING count(*) > 1;

CREATE OR REPLACE TEMP TABLE revisions AS
SELECT question_id, forecaster, forecast_at, min(probability) AS probability, min(probability) <> max(probability) AS is_contradicted
FROM merged
SEMI JOIN repeated ON pair = hash(question_id, forecaster)
WHERE probability IS NOT NULL
GROUP BY question_id, forecaster, forecast_at;

-- The last forecast that is not late counts. One without a time is taken as the first.
CREATE OR REPLACE TEMP VIEW settled AS
SELECT
    question_id, forecaster, probability, forecast_at, nullif(outcome, 2) AS outcome, resolved_at, question_group,
    CASE
        WHEN questions.outcome = 2 THEN 'void'
        WHEN forecast_at > resolved_at THEN 'late'
        WHEN is_replaced THEN 'replaced'
        WHEN questions.outcome IS NULL THEN 'open'
        ELSE 'scored'
    END AS status
FROM (
    SELECT question_id, forecaster, probability, forecast_at, false AS is_replaced
    FROM merged
    ANTI JOIN repeated ON pair = hash(question_id, forecaster)
    WHERE probability IS NOT NULL
    UNION ALL
    SELECT
        question_id, forecaster, probability, forecast_at,
        row_number() OVER (PARTITION BY question_id, forecaster ORDER BY (forecast_at > resolved_at) IS TRUE, forecast_at DESC NULLS LAST) > 1
    FROM revisions
    JOIN questions USING (question_id)
)
JOIN questions USING (question_id);
