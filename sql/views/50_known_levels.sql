-- The sums of all that the known runs scored, by level. The totals are those of the latest run.
CREATE VIEW store.known_levels AS
FROM rollup.level_totals WHERE getvariable('as_of') IS NULL
UNION ALL BY NAME
SELECT * EXCLUDE (run_id, kind) FROM rollup.levels SEMI JOIN store.known_runs USING (run_id) WHERE getvariable('as_of') IS NOT NULL;
