-- What an event weighs on a clock that counts ticks, in the whole units of its own tick.
--
-- Weights double with each half-life, and rise in a straight line in between. So an event counts half as much as one
-- that is a half-life later, and a decayed count is a sum of weights over the weight of the present tick.
CREATE MACRO decay_weight_v1(tick, half_life) AS 1024 * (half_life + tick % half_life);
