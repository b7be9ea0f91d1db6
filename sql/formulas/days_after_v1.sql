-- A time plus days of 24 hours that need not be whole, to the nearest microsecond.
CREATE MACRO days_after_v1(moment, days) AS make_timestamptz(epoch_us(moment) + (days::DOUBLE * 86400000000)::BIGINT);
