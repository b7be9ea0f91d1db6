-- A product too wide for 64 bits. Wide multiplication is slow, and n is often 1.
CREATE MACRO times_v1(n, units) AS CASE WHEN n = 1 THEN units::HUGEINT ELSE n::HUGEINT * units END;
