-- A value held between two limits.
CREATE MACRO clamp_v1(value, low, high) AS greatest(low::DOUBLE, least(high::DOUBLE, value::DOUBLE));
