-- What the public views rest on, at a desk. gather.sql fills known_statuses with one day's rows,
-- in the order of their ids; the public views then give that day alone, and most need no sort.
CREATE TABLE store.known_statuses AS FROM bounded_statuses LIMIT 0;
CREATE VIEW store.known_forecasts AS FROM store.known_statuses WHERE run_id >= this_day().first_run;

-- The views look here only for observations, so one that is withheld is not found.
CREATE VIEW store.capsules AS
FROM almanac.store.capsules
SEMI JOIN (FROM shown_batches WHERE is_shown) USING (batch_key)
WHERE capsule_key BETWEEN this_day().first_new_key AND this_day().last_key;
