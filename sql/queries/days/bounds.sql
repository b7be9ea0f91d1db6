-- The frozen tables, cut down to the runs and capsules around one stretch of days. The warehouse's
-- own views are made again over these, so that a day's cost does not grow with history.
CREATE MACRO stretch() AS getvariable('stretch');
CREATE VIEW store.predictions AS FROM almanac.store.predictions WHERE run_id BETWEEN stretch().recent_run AND stretch().last_run;
CREATE VIEW store.outcomes AS FROM almanac.store.outcomes WHERE run_id BETWEEN stretch().first_run AND stretch().last_run;
CREATE VIEW store.controls AS FROM almanac.store.controls WHERE run_id BETWEEN stretch().first_run AND stretch().last_run;
CREATE VIEW store.contexts AS FROM almanac.store.contexts WHERE run_id BETWEEN stretch().first_run AND stretch().last_run;
CREATE VIEW store.capsules AS FROM almanac.store.capsules WHERE capsule_key BETWEEN stretch().first_key AND stretch().last_key;

-- A prediction's status changes when it is made, resolved, or left behind unresolved by a day's last cutoff.
CREATE VIEW store.reactions AS
WITH earlier AS NOT MATERIALIZED (
    FROM almanac.store.reactions WHERE run_id >= stretch().recent_run AND run_id < stretch().first_run
)
FROM almanac.store.reactions WHERE run_id BETWEEN stretch().first_run AND stretch().last_run
UNION ALL
FROM earlier SEMI JOIN store.outcomes USING (capsule_key)
UNION ALL
FROM earlier
ANTI JOIN (FROM almanac.store.outcomes WHERE run_id BETWEEN stretch().recent_run AND stretch().last_run) USING (capsule_key)
WHERE stretch().previous_cutoff <= least(closes_at, meets_until) AND least(closes_at, meets_until) < getvariable('as_of');

CREATE VIEW stretch_days AS
SELECT utc_date(cutoff) AS day, max(cutoff) AS known_at, max(run_id) AS run_id
FROM almanac.store.runs
WHERE run_id BETWEEN stretch().first_run AND stretch().last_run
GROUP BY day;

CREATE VIEW shown_batches AS SELECT batch_key, batch_root, batch_root IN (FROM almanac.store.shown) AS is_shown FROM almanac.store.batches;
