-- The runs up to the variable as_of, or all of them. Every public view sees history through it.
-- No view in this schema calls a macro: an older client that attaches the file would not find it.
CREATE VIEW store.known_runs AS
SELECT *
FROM store.runs
WHERE getvariable('as_of') IS NULL OR cutoff <= getvariable('as_of')::TIMESTAMPTZ;
