-- One row per question of the evaluation part that the predictor answered: the share of a bankroll to
-- stake against the market's price, at the least favourable probability within the conformal radius.
CREATE MACRO stakes_v1(phases_table, predictor_name, market_name, alpha) AS TABLE
WITH stake_sides AS (
    SELECT
        question_id, probability, price, radius, outcome,
        CASE WHEN probability > price THEN 'YES' WHEN probability < price THEN 'NO' END AS side,
        CASE side WHEN 'YES' THEN price ELSE 1 - price END AS cost,
        CASE side WHEN 'YES' THEN probability ELSE 1 - probability END AS chance
    FROM query_table(phases_table)
    LEFT JOIN (SELECT question_id, probability AS price FROM query_table(phases_table) WHERE predictor = market_name AND phase = 'evaluation') USING (question_id)
    CROSS JOIN conformal_radius(phases_table, predictor_name, alpha)
    WHERE phase = 'evaluation' AND predictor = predictor_name
)
SELECT
    question_id, probability, price, radius, side,
    half_kelly(greatest(0, chance - radius), cost) AS stake,
    half_kelly(chance, cost) AS plain_stake,
    CASE
        WHEN price IS NULL THEN 'no price'
        WHEN price IN (0, 1) THEN 'no odds at a price of 0 or 1'
        WHEN side IS NULL THEN 'no edge'
        WHEN stake = 0 THEN 'edge within the radius'
        ELSE 'edge beyond the radius'
    END AS reason,
    outcome,
    abs(probability - outcome) <= radius AS is_covered
FROM stake_sides;
