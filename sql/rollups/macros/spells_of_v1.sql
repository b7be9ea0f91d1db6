-- One row per unbroken stretch of a subject in one state.
--
-- readings has subject_key, capsule_key, run_id, observed_at and state, and ids has the capsule_id of each capsule_key.
-- A subject has one observation at each time: what the latest run to speak of that time said, unless it said two things.
CREATE MACRO spells_of_v1(readings, ids) AS TABLE
WITH timed_readings AS NOT MATERIALIZED (
    SELECT subject_key, capsule_key, run_id, observed_at, state FROM query_table(readings) WHERE observed_at IS NOT NULL
),
repeated_times AS MATERIALIZED (
    SELECT subject_key, observed_at, max(run_id) AS run_id
    FROM timed_readings
    GROUP BY subject_key, observed_at
    HAVING count(*) > 1
),
observations AS (
    SELECT subject_key, observed_at, state, capsule_key, run_id
    FROM timed_readings
    ANTI JOIN repeated_times USING (subject_key, observed_at)
    UNION ALL
    SELECT subject_key, observed_at, min(state), arg_min(capsule_key, capsule_id), min(run_id)
    FROM (FROM timed_readings SEMI JOIN repeated_times USING (subject_key, observed_at, run_id))
    JOIN (SELECT capsule_key, capsule_id FROM query_table(ids)) USING (capsule_key)
    GROUP BY subject_key, observed_at
    HAVING min(state) = max(state)
),
-- The last observation of each spell, with the one after it.
spell_ends AS (
    SELECT
        *,
        row_number() OVER timeline AS place,
        first_value(observed_at) OVER timeline AS first_observed_at,
        lead(observed_at) OVER timeline AS ended_at,
        lead(state) OVER timeline AS next_state,
        lead(capsule_key) OVER timeline AS next_key,
        lead(run_id) OVER timeline AS next_run_id
    FROM observations
    WINDOW timeline AS (PARTITION BY subject_key ORDER BY observed_at)
    QUALIFY next_state IS DISTINCT FROM state
)
SELECT
    subject_key,
    state,
    coalesce(lag(ended_at) OVER timeline, first_observed_at) AS started_at,
    ended_at,
    place - lag(place, 1, 0) OVER timeline AS n_observations,
    observed_at AS last_observed_at,
    capsule_key AS last_key,
    run_id AS last_run_id,
    next_state,
    next_key,
    next_run_id
FROM spell_ends
WINDOW timeline AS (PARTITION BY subject_key ORDER BY observed_at);
