-- A time as RFC 3339 text in UTC, with microseconds only if it has any.
CREATE MACRO rfc3339_v1(moment) AS replace(strftime(make_timestamp(epoch_us(moment)), '%Y-%m-%dT%H:%M:%S.%fZ'), '.000000Z', 'Z');
