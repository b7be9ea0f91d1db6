-- Half the Kelly stake on a side that wins with probability u and costs price: max(0, (u b - (1 - u)) / b) / 2
-- at odds b = (1 - price) / price, which comes to this. Without odds there is no stake.
CREATE MACRO half_kelly_v1(u, price) AS
CASE WHEN price > 0 AND price < 1 AND exact_v1(u - price) > 0 THEN (u - price) / (1 - price) / 2 ELSE 0::DOUBLE END;
