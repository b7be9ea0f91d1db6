-- One row per question that the base predictor answered: its probability once the adopted signals have moved it.
--
--   deltas: each signal on the question, with its verdict and the delta applied, which is 0 unless it was adopted.
CREATE MACRO signal_forecasts_v1(phases_table, base_name, signals_table) AS TABLE
WITH signal_shifts AS (
    SELECT
        question_id,
        sum(exact(applied))::DOUBLE / 1e15 AS shift,
        list({'signal': signal, 'verdict': verdict, 'delta': applied} ORDER BY signal) AS deltas
    FROM (
        SELECT question_id::VARCHAR AS question_id, signal, verdict, CASE WHEN verdict = 'ADOPT' THEN clamp(coalesce(delta, 0), -0.05, 0.05) ELSE 0 END AS applied
        FROM query_table(signals_table)
        JOIN signal_verdicts(phases_table, base_name, signals_table) USING (signal)
    )
    GROUP BY question_id
)
SELECT
    question_id, phase, base.probability AS base_probability,
    clamp(base.probability + clamp(coalesce(shift, 0), -0.35, 0.35), 0, 1) AS probability,
    outcome, coalesce(deltas, []) AS deltas
FROM query_table(phases_table) AS base
LEFT JOIN signal_shifts USING (question_id)
WHERE predictor = base_name;
