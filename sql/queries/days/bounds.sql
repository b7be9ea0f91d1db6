-- The frozen tables, cut down to the runs and capsules around one day. The warehouse's
-- own views are made again over these, so that a day's cost does not grow with history.
CREATE MACRO this_day() AS getvariable('this_day');
CREATE VIEW store.predictions AS FROM almanac.store.predictions WHERE run_id BETWEEN this_day().recent_run AND this_day().last_run;
CREATE VIEW store.outcomes AS FROM almanac.store.outcomes WHERE run_id BETWEEN this_day().recent_run AND this_day().last_run;
CREATE VIEW store.controls AS FROM almanac.store.controls WHERE run_id BETWEEN this_day().first_run AND this_day().last_run;
CREATE VIEW store.contexts AS FROM almanac.store.contexts WHERE run_id BETWEEN this_day().first_run AND this_day().last_run;
CREATE VIEW store.capsules AS FROM almanac.store.capsules WHERE capsule_key BETWEEN this_day().first_key AND this_day().last_key;

-- A prediction's status changes when it is made, resolved, or left behind unresolved by the day's last cutoff.
CREATE VIEW store.reactions AS
FROM almanac.store.reactions
WHERE run_id BETWEEN this_day().recent_run AND this_day().last_run AND (
    run_id >= this_day().first_run
    OR capsule_key IN (SELECT capsule_key FROM almanac.store.outcomes WHERE run_id BETWEEN this_day().first_run AND this_day().last_run)
    OR this_day().previous_cutoff <= least(closes_at, meets_until) AND least(closes_at, meets_until) < getvariable('as_of')
);

CREATE VIEW shown_batches AS SELECT batch_key, batch_root, batch_root IN (FROM almanac.store.shown) AS is_shown FROM almanac.store.batches;
