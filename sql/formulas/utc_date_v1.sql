-- The UTC date of a time, the same in every time zone.
CREATE MACRO utc_date_v1(moment) AS make_timestamp(epoch_us(moment))::DATE;
