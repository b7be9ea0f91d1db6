-- One row per signal: whether it alone improves the base predictor, on all that predictor's resolved
-- questions in the calibration part. The signals are rows of question_id, signal and delta.
CREATE MACRO signal_verdicts_v1(phases_table, base_name, signals_table) AS TABLE
WITH signal_names AS (
    SELECT DISTINCT signal FROM query_table(signals_table)
),
signal_trials AS MATERIALIZED (
    SELECT
        signal AS part, 'shifted' AS predictor_a, 'base' AS predictor_b, outcome, delta,
        clamp(probability + clamp(coalesce(delta, 0), -0.05, 0.05), 0, 1) AS probability_a,
        probability AS probability_b
    FROM query_table(phases_table)
    CROSS JOIN signal_names
    LEFT JOIN (SELECT question_id::VARCHAR AS question_id, signal, delta FROM query_table(signals_table)) USING (question_id, signal)
    WHERE phase = 'calibration' AND predictor = base_name AND outcome IS NOT NULL
)
SELECT
    signal, coalesce(n, 0) AS n, applied / n AS applicability, brier_difference, ci_low, ci_high,
    CASE
        WHEN n IS NULL OR n < 200 OR 20 * applied < n THEN 'UNTESTABLE'
        WHEN brier_difference < -2e-3 THEN 'ADOPT'
        ELSE 'HOLD'
    END AS verdict
FROM signal_names
LEFT JOIN (SELECT part AS signal, count(*) FILTER (delta <> 0) AS applied FROM signal_trials GROUP BY part) USING (signal)
LEFT JOIN (SELECT part AS signal, * EXCLUDE (part, verdict) FROM paired('signal_trials') WHERE predictor_a = 'shifted') USING (signal);
