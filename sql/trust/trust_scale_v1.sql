-- A weighted mean of family scores on the scale of 0 to 100. Nine decimals keep
-- an index that is exactly a band's bound from falling a rounding error short of it.
CREATE MACRO trust_scale_v1(weighted_sum, total_weight) AS least(100, round(100 * (weighted_sum / total_weight), 9));
