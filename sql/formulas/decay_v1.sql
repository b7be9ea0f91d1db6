-- A sum of weights, taken from the units of one tick to those of another.
--
-- This is the one rounding rule: each time the clock reaches a multiple of the half-life, the sum is halved and rounded down.
-- Whole numbers that are added in between do not change what is dropped, so halving step by step gives the same as halving at once.
CREATE MACRO decay_v1(units, from_tick, to_tick, half_life) AS
CASE
    WHEN to_tick >= from_tick THEN units >> (to_tick // half_life - from_tick // half_life)
    ELSE units << (from_tick // half_life - to_tick // half_life)
END;
