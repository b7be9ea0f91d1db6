-- What a stake on a side wins or loses, in the stake's own units, where price is that of YES. Null while the question is open.
CREATE MACRO stake_profit_v1(stake, side, price, outcome) AS
CASE
    WHEN outcome IS NULL THEN NULL
    WHEN stake = 0 THEN 0
    WHEN side = 'YES' AND outcome = 1 THEN stake * (1 - price) / price
    WHEN side = 'NO' AND outcome = 0 THEN stake * price / (1 - price)
    ELSE -stake
END;
