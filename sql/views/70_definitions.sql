-- One row per version of a definition, and of a control that a run recorded.
--
--   name: The family and the version, such as subject-hier/0.3.
--   family: The name without its version.
--   role: predictor, kinds (schedules and facets), publication (the schedule of that), rule, macro or control; step for a rule or cache as format 1 had it.
--   is_latest: Whether this is the highest version of a family that is in use.
--   is_built_in: False for what `definitions add` stored.
--   added_at: When the warehouse stored it; null for a control.
--   n_runs: The number of runs that used it.
--   first_run_id: The first of those runs; null for none.
--   last_run_id: The last of those runs; null for none.
--   fingerprint: SHA-256 of its text without comments, and of the fingerprints of the definitions that it needs; null for a control.
--   text: Its SQL; null for a control, which is part of the program.
CREATE VIEW definitions AS
WITH uses AS (
    SELECT run_id, name, false AS is_control FROM run_definitions
    UNION ALL
    SELECT run_id, unnest(controls), true FROM store.known_runs
),
used AS (
    SELECT name, bool_or(is_control) AS is_control, count(*) AS n_runs, min(run_id) AS first_run_id, max(run_id) AS last_run_id
    FROM uses
    GROUP BY name
),
stored AS (
    SELECT *, false AS is_retired FROM store.definitions
    UNION ALL
    SELECT *, true FROM store.original_definitions ANTI JOIN store.definitions USING (name)
)
SELECT
    name,
    split_part(name, '/', 1) AS family,
    CASE WHEN is_control THEN 'control' ELSE role END AS role,
    row_number() OVER (PARTITION BY family ORDER BY string_split(split_part(name, '/', 2), '.')::INTEGER[] DESC) = 1 AND is_retired IS NOT TRUE AS is_latest,
    coalesce(is_built_in, true) AS is_built_in,
    added_at,
    coalesce(n_runs, 0) AS n_runs,
    first_run_id, last_run_id, fingerprint, text
FROM stored
FULL JOIN used USING (name)
WHERE getvariable('as_of') IS NULL OR used.n_runs > 0;
