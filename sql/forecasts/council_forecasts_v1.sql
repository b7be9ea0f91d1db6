-- One row per question of the evaluation part that a member answered: the council's probability, and the plain mean.
CREATE MACRO council_forecasts_v1(phases_table, tau) AS TABLE
SELECT question_id, blend(members, tau::DOUBLE) AS probability, blend(members, 0) AS mean_probability, outcome, members
FROM (
    SELECT question_id, outcome, list({'predictor': predictor, 'probability': probability, 'brier': brier} ORDER BY predictor) AS members
    FROM query_table(phases_table)
    JOIN council_members(phases_table, tau) USING (predictor)
    WHERE phase = 'evaluation'
    GROUP BY question_id, outcome
);
