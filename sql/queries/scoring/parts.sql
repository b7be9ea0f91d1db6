-- How many questions of the set $1 are in each part at the split $2.
SELECT
    count(DISTINCT question_id) FILTER (phase = 'calibration' AND outcome IS NOT NULL) AS calibration_questions,
    count(DISTINCT question_id) FILTER (phase = 'evaluation' AND outcome IS NOT NULL) AS evaluation_questions,
    count(DISTINCT question_id) FILTER (phase = 'evaluation' AND outcome IS NULL) AS open_questions
FROM forecast_phases($1, nullif($2::VARCHAR, ''))
