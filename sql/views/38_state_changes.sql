-- One row per change of a subject's state. Each time counts by its latest correction; one that is ambiguous is passed over.
--
--   from_state: The state at the subject's previous time.
--   to_state: The state at observed_at.
--   previous_observed_at: The time of from_state.
--   capsule_id: The capsule that shows to_state.
CREATE VIEW state_changes AS
WITH words AS (
    -- Batches that wait for a run are later than any run.
    SELECT
        kind, subject_id, facet(claim, facet_member) AS facet, observed_at,
        coalesce(run_id, 2147483647) AS run_id,
        min(state) AS state,
        min(state) <> max(state) AS is_ambiguous,
        min(capsule_id) AS capsule_id
    FROM store.known_capsules
    WHERE observed_at IS NOT NULL
    GROUP BY ALL
),
corrected AS (
    SELECT *
    FROM words
    QUALIFY lead(observed_at) OVER (PARTITION BY kind, subject_id, facet ORDER BY observed_at, run_id) IS DISTINCT FROM observed_at
)
SELECT
    kind, subject_id, facet,
    lag(state) OVER timeline AS from_state,
    state AS to_state,
    observed_at,
    lag(observed_at) OVER timeline AS previous_observed_at,
    capsule_id,
    timeline_id(kind, subject_id, facet) AS timeline_id
FROM corrected
WHERE NOT is_ambiguous
WINDOW timeline AS (PARTITION BY kind, subject_id, facet ORDER BY observed_at)
QUALIFY from_state <> to_state;
