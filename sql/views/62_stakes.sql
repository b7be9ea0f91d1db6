-- One row per question of the evaluation part: a cautious and a plain half-Kelly stake against a market, and what each would have won.
CREATE MACRO stakes(set_name, predictor_name, market_name, split, alpha := 0.1) AS TABLE
WITH phases AS MATERIALIZED (FROM forecast_phases(set_name, split))
SELECT *, stake_profit(stake, side, price, outcome) AS profit, stake_profit(plain_stake, side, price, outcome) AS plain_profit
FROM stakes('phases', predictor_name, market_name, alpha);
