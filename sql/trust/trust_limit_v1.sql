-- The raw index, held within 5% of the previous cycle's index if that was positive.
CREATE MACRO trust_limit_v1(raw, previous) AS
CASE WHEN previous > 0 THEN least(greatest(raw, previous * 0.95), previous * 1.05) ELSE raw END;
