-- One row per load, run, migration and publication, failed ones included.
--
--   recorded_at: The wall-clock time.
--   action: What was done, such as ingest, run, export or publish.
--   has_succeeded: Whether it ended without an error.
--   detail: What it did, or the error.
CREATE VIEW events AS
SELECT recorded_at, action, has_succeeded, detail
FROM store.events
WHERE getvariable('as_of') IS NULL OR recorded_at <= (SELECT max(recorded_at) FROM store.known_runs);
