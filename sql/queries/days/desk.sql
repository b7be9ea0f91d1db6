-- What the public views rest on, at a desk. gather.sql fills these tables with one stretch's rows, in the order
-- of their days and ids; the public views then give those days alone, and most need no sort.
CREATE TABLE store.known_forecasts AS FROM bounded_forecasts LIMIT 0;
CREATE TABLE store.known_results AS FROM bounded_results LIMIT 0;
CREATE TABLE store.known_statuses AS FROM bounded_statuses LIMIT 0;
