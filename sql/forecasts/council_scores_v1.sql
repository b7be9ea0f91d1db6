-- One row for the council, one for the plain mean and one for each member, on the evaluation part.
--
--   gain: its Brier score minus the council's, on the questions that it answered, with a 95% interval.
--   leave_one_out: how much the council's Brier score rises without the member, on the questions that others answered.
CREATE MACRO council_scores_v1(phases_table, tau) AS TABLE
WITH council_judged AS MATERIALIZED (
    FROM council_forecasts(phases_table, tau) WHERE outcome IS NOT NULL
),
council_rivals AS MATERIALIZED (
    SELECT 'council' AS part, 'council' AS predictor_a, probability AS probability_a, probability AS probability_b, outcome, NULL::DOUBLE AS without FROM council_judged
    UNION ALL
    SELECT 'mean', 'plain mean', mean_probability, probability, outcome, NULL FROM council_judged
    UNION ALL
    SELECT 'member', own.predictor, own.probability, probability, outcome, blend(others, tau::DOUBLE)
    FROM (
        SELECT *, [other FOR other IN members IF other.predictor <> own.predictor] AS others
        FROM (SELECT *, unnest(members) AS own FROM council_judged)
    )
),
council_pairs AS (
    SELECT *, 'council' AS predictor_b FROM council_rivals WHERE part <> 'council'
),
council_briers AS (
    SELECT
        part, predictor_a, count(*) AS n,
        exact_mean(sum(exact(brier(probability_a, outcome))), count(*)) AS brier,
        exact_mean(sum(exact(brier(without, outcome) - brier(probability_b, outcome))), count(without)) AS rise,
        count(without) AS n_without
    FROM council_rivals
    GROUP BY part, predictor_a
)
SELECT
    part AS role, predictor_a AS predictor, weight, coalesce(council_briers.n, 0) AS n, council_briers.brier,
    brier_difference AS gain, ci_low, ci_high,
    -- A question that the member skipped counts too, and changes nothing.
    rise * n_without / ((SELECT count(*) FROM council_judged) - council_briers.n + n_without) AS leave_one_out
FROM council_briers
FULL JOIN (SELECT 'member' AS part, predictor AS predictor_a, weight FROM council_members(phases_table, tau)) USING (part, predictor_a)
LEFT JOIN (FROM paired('council_pairs') WHERE predictor_b = 'council') USING (part, predictor_a);
