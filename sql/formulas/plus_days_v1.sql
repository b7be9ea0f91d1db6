-- A time plus days of 24 hours, the same in every time zone.
CREATE MACRO plus_days_v1(moment, days) AS make_timestamptz(epoch_us(moment) + days * 86400000000);
