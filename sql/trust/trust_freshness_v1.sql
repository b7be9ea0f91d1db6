-- The share of its weight that an item keeps: it decays by whole days of age, and never below the floor.
CREATE MACRO trust_freshness_v1(age_microseconds, decay, lowest) AS
greatest(lowest, exp(-decay * (age_microseconds // 86400000000)));
