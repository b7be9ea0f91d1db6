-- One row per Hub dataset and commit that an ingest read.
--
--   address: The source as it was named.
--   commit: The commit to which it was pinned.
--   is_public: Whether the dataset was neither private nor gated.
--   fetched_at: The wall-clock time at which that commit was first read.
CREATE VIEW sources AS
SELECT address, commit, is_public, fetched_at
FROM store.sources
WHERE getvariable('as_of') IS NULL OR fetched_at <= (SELECT max(recorded_at) FROM store.known_runs);
