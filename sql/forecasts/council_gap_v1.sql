-- One row: the share of the gap from one predictor's Brier score to another's that the council closes,
-- on the questions of the evaluation part that all three answered.
CREATE MACRO council_gap_v1(phases_table, from_name, to_name, tau) AS TABLE
SELECT
    count(*) AS n,
    exact_mean(sum(exact(brier(far.probability, far.outcome))), count(*)) AS from_brier,
    exact_mean(sum(exact(brier(near.probability, near.outcome))), count(*)) AS to_brier,
    exact_mean(sum(exact(brier(council.probability, council.outcome))), count(*)) AS council_brier,
    (from_brier - council_brier) / nullif(from_brier - to_brier, 0) AS share_closed
FROM council_forecasts(phases_table, tau) AS council
JOIN query_table(phases_table) AS far USING (question_id)
JOIN query_table(phases_table) AS near USING (question_id)
WHERE far.predictor = from_name AND near.predictor = to_name AND far.phase = 'evaluation' AND near.phase = 'evaluation' AND council.outcome IS NOT NULL;
