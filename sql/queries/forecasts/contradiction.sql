-- The first row of the file that contradicts an earlier row, or the set, whose rows count as row 0.
WITH suspects AS (
    FROM (FROM numbered_incoming UNION ALL BY NAME SELECT 0 AS row_number, * FROM kept)
    WHERE question_id IN (SELECT question_id FROM questions WHERE is_contradicted UNION SELECT question_id FROM revisions WHERE is_contradicted)
),
claims AS (
    SELECT row_number, question_id, 'outcome' AS matter, NULL::VARCHAR AS forecaster, NULL::TIMESTAMPTZ AS forecast_at, replace(outcome::VARCHAR, '2', 'void') AS found FROM suspects
    UNION ALL
    SELECT row_number, question_id, 'group', NULL, NULL, question_group FROM suspects
    UNION ALL
    SELECT row_number, question_id, 'probability', forecaster, forecast_at, probability::VARCHAR FROM suspects
)
SELECT row_number, question_id, matter, forecaster, found, first(found) OVER earlier AS wanted, first(row_number) OVER earlier AS earlier_row
FROM claims
WHERE found IS NOT NULL
WINDOW earlier AS (PARTITION BY question_id, matter, forecaster, forecast_at ORDER BY row_number)
QUALIFY found <> wanted
ORDER BY row_number, matter, forecaster
LIMIT 1
